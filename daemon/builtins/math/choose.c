/* Functions whose result is one of their operands, element by element, and so take any type:
 * minimum, maximum, clip, where, and the two that deal with nulls. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"
#include "tensor/texts.h"

static struct operands unified_operands(struct graph *g, const struct object *objects, int count,
                                        const char *what)
{
    struct tensor tensors[MAX_OPERANDS];
    tensors_unify(g, objects, count, tensors, what);
    return operands_of(g, objects, tensors, count);
}

/* A result with the type and dictionary of the last operand. */
static struct object chosen(struct graph *g, const struct operands *operands, struct node *data,
                            struct node *valid)
{
    struct tensor last = operands->tensors[operands->count - 1];
    return operands_finish(g, operands, tensor_with_data(last, data, valid));
}

static struct object trace_extreme(struct graph *g, const struct builtin_call *call)
{
    if (call_is_decimal(g, call, 2))
        return objects_apply_exactly(g, call->builtin->variant, call->args, call->builtin->name);
    struct operands operands = unified_operands(g, call->args, 2, call->builtin->name);
    texts_sort_together(g, operands.tensors, operands.count);
    struct node *data = operands_apply(g, &operands, call->builtin->variant);
    return chosen(g, &operands, data, operands_valid(g, &operands));
}

/* A plain integer past the end of an array's type bounds nothing. */
static bool is_bound(struct graph *g, struct object x, struct object bound, enum op op)
{
    if (bound.kind == OBJECT_ABSENT || bound.kind == OBJECT_NULL)
        return false;
    enum type type = object_dtype(g, x, "clip").id;
    if (bound.kind != OBJECT_INTEGER || !type_is_integer(type))
        return true;
    return type_holds_integer(type, bound.integer) || (bound.integer < 0) != (op == OP_MAX);
}

static struct object trace_clip(struct graph *g, const struct builtin_call *call)
{
    struct object objects[MAX_OPERANDS] = {call->args[0]};
    enum op ops[MAX_OPERANDS];
    int count = 1;
    for (int end = 0; end < 2; end++) {
        struct object bound = call->args[1 + end];
        struct object alias = call->args[3 + end];
        if (bound.kind != OBJECT_ABSENT && alias.kind != OBJECT_ABSENT)
            graph_fail(g, E_INVALID, "clip was given its %s bound twice", end ? "upper" : "lower");
        objects[count] = bound.kind == OBJECT_ABSENT ? alias : bound;
        ops[count] = end ? OP_MIN : OP_MAX;
        count += is_bound(g, objects[0], objects[count], ops[count]);
    }
    if (objects_common_dtype(g, objects, count, "clip").id == TYPE_DECIMAL) {
        for (int i = 1; i < count; i++)
            objects[i] = objects_apply_exactly(g, ops[i], objects + i - 1, "clip");
        return objects[count - 1];
    }
    struct operands operands = unified_operands(g, objects, count, "clip");
    /* In the type of `x`, a replay finds that a bound no longer fits. In a wider one it cannot. */
    if (operands.tensors[0].dtype.id != object_dtype(g, objects[0], "clip").id)
        for (int i = 1; i < count; i++)
            if (objects[i].kind == OBJECT_INTEGER)
                object_pin(g, objects[i]);
    texts_sort_together(g, operands.tensors, operands.count);
    struct node *data = tensor_data(operands.tensors[0]);
    for (int i = 1; i < count; i++)
        data = node_binary(g, ops[i], data, tensor_data(operands.tensors[i]));
    return chosen(g, &operands, data, operands_valid(g, &operands));
}

static struct object trace_where(struct graph *g, const struct builtin_call *call)
{
    struct tensor tensors[3] = {object_to_truth(g, call->args[0], "where's condition")};
    tensors_unify(g, call->args + 1, 2, tensors + 1, "where");
    struct operands operands = operands_of(g, call->args, tensors, 3);
    const struct tensor *x = operands.tensors;
    struct tensor result = tensor_select(g, tensor_data(x[0]), x[1], x[2]);
    return operands_finish(g, &operands,
                           tensor_with_valid(result, node_both(g, x[0].valid, result.valid)));
}

static struct object trace_fill_null(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = unified_operands(g, call->args, 2, "fill_null");
    struct tensor x = operands.tensors[0];
    struct tensor fill = operands.tensors[1];
    if (!x.valid) {
        struct shape shape = shape_broadcast(g, tensor_shape(x), tensor_shape(fill));
        return operands_finish(g, &operands, TENSOR_MOVE(g, x, node_broadcast, &shape));
    }
    struct tensor result =
        tensor_select(g, x.valid, tensor_with_valid(x, NULL), tensor_with_valid(fill, NULL));
    result.valid = fill.valid ? node_binary(g, OP_OR, x.valid, fill.valid) : NULL;
    return operands_finish(g, &operands, result);
}

static struct object trace_is_null(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = unified_operands(g, call->args, 1, "is_null");
    struct tensor x = operands.tensors[0];
    struct node *valid = x.valid ? x.valid : node_integer(g, TYPE_BOOL, true);
    struct node *null = node_broadcast(g, node_unary(g, OP_NOT, valid), tensor_shape(x));
    return operands_finish(g, &operands, tensor_of(node_pin(g, null, tensor_device(x))));
}

const struct builtin choose_builtins[] = {
    {"minimum", "x1, x2", trace_extreme, OP_MIN, .converts_numbers = true},
    {"maximum", "x1, x2", trace_extreme, OP_MAX, .converts_numbers = true},
    {"clip", "x, min=, max=, a_min=, a_max=", trace_clip, .converts_numbers = true},
    {"where", "condition, x, y", trace_where, .converts_numbers = true},
    {"fill_null", "x, value", trace_fill_null, .converts_numbers = true},
    {"is_null", "x", trace_is_null},
    {0},
};
