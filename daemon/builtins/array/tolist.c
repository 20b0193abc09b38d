/* An array as plain numbers, which can give sizes and conditions. */
#include <inttypes.h>

#include "builtins/families.h"
#include "ir/dry_run.h"
#include "ir/host_array.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

enum {
    MAX_ITEMS = 1024
};

static const union scalar *read_elements(struct graph *g, struct node *node)
{
    struct node **elements = GRAPH_NEW(g, struct node *, node->count + 1);
    union scalar *values = GRAPH_NEW(g, union scalar, node->count + 1);
    graph_realize(g, &node, 1);
    for (int64_t i = 0; i < node->count; i++) {
        elements[i] = node_view(g, node, &(struct shape){0}, &(struct layout){.offset = i});
        values[i] = type_is_float(node->type) ? (union scalar){.f = 1} : (union scalar){.i = 1};
    }
    graph_read(g, elements, (int)node->count, values);
    return values;
}

static struct object trace_tolist(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct tensor x = object_to_array(g, call->args[0], name);
    tensor_require_plain(g, x, name);
    if (tensor_rank(x) > 1 || tensor_size(x) > MAX_ITEMS)
        graph_fail(g, tensor_rank(x) > 1 ? E_SHAPE : E_LIMIT,
                   "%s takes a scalar or a vector of up to %d numbers, not %s", name, MAX_ITEMS,
                   object_describe(g, object_tensor(x)));
    struct node *node = tensor_data(x);
    if (x.valid)
        node = node_check(g, node, node_unary(g, OP_NOT, x.valid), E_VALUE,
                          "a null cannot be a plain number");
    const union scalar *values = node_evaluate(g, node);
    if (!values)
        values = read_elements(g, node);
    graph_steer(g);
    struct object *items = GRAPH_NEW(g, struct object, node->count + 1);
    for (int64_t i = 0; i < node->count; i++)
        items[i] = object_from_scalar(node->type, values[i]);
    return node->shape.rank ? object_list(OBJECT_LIST, items, (int)node->count) : items[0];
}

const struct builtin tolist_builtins[] = {
    {"tolist", "x", trace_tolist},
    {0},
};
