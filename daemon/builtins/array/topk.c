/* The arguments of topk. */
#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/nn/search.h"
#include "relational/top_k.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

/* Makes null what the mask leaves out. */
static struct tensor apply_mask(struct graph *g, struct tensor x, struct object given)
{
    struct tensor mask = object_to_array(g, given, "topk's mask");
    if (mask.dtype.id != TYPE_BOOL)
        graph_fail(g, E_TYPE, "topk's mask must be bool, not %s", dtype_name(mask.dtype).text);
    struct node *wanted =
        node_broadcast(g, node_both(g, tensor_data(mask), mask.valid), tensor_shape(x));
    x.planes[0] = node_guard(g, x.planes[0], wanted);
    x.valid = node_both(g, x.valid, wanted);
    return x;
}

static struct object trace_topk(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "topk's x");
    if (tensor_rank(x) == 0)
        graph_fail(g, E_SHAPE, "topk's x must have an axis, not be a scalar");
    int64_t k = object_to_integer(g, call->args[1], "topk's k");
    if (k < 0)
        graph_fail(g, E_INVALID, "topk's k cannot be negative, as %" PRId64 " is", k);
    bool largest = object_to_bool(g, call->args[2], true, "topk's largest");
    if (object_is_given(call->args[3]))
        x = apply_mask(g, x, call->args[3]);
    struct table best;
    return object_table(search_top_k(g, x, k, largest, &best) ? best : top_k(g, x, k, largest));
}

const struct builtin topk_builtins[] = {
    {"topk", "x, k, largest=, mask=", trace_topk},
    {0},
};
