#include "builtins/array/aggregate_arguments.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

struct tensor aggregate_dtype(struct graph *g, struct tensor x, struct object dtype, bool safe)
{
    if (!object_is_given(dtype))
        return x;
    return tensor_cast(g, x, object_to_dtype(g, dtype, x.dtype, "dtype"), safe);
}

struct tensor aggregate_where(struct graph *g, const struct builtin_call *call, struct tensor x)
{
    struct object where = call_argument(call, "where");
    if (!object_is_given(where))
        return x;
    struct tensor mask = object_to_tensor(g, where, "where=");
    if (mask.dtype.id != TYPE_BOOL)
        graph_fail(g, E_TYPE, "where= must be bool, not %s", dtype_name(mask.dtype).text);
    if (mask.keep != x.keep || tensor_rank(mask) != tensor_rank(x)) {
        mask = tensor_settle(g, mask);
        x = tensor_settle(g, x);
    }
    struct node *chosen =
        node_broadcast(g, node_both(g, tensor_data(mask), mask.valid), tensor_shape(x));
    x.valid = node_both(g, x.valid, chosen);
    return x;
}

struct tensor aggregate_input(struct graph *g, const struct builtin_call *call, const char *what)
{
    struct tensor x = aggregate_where(g, call, object_to_tensor(g, call->args[0], what));
    return aggregate_dtype(g, x, call_argument(call, "dtype"), true);
}

double aggregate_ddof(struct graph *g, const struct builtin_call *call)
{
    struct object ddof = call_argument(call, "ddof");
    return object_is_given(ddof) ? object_to_real(g, ddof, "ddof") : 0;
}

struct tensor aggregate_output(struct graph *g, const struct builtin_call *call,
                               enum aggregate kind, struct tensor result)
{
    static const enum op ops[] = {[AGGREGATE_SUM] = OP_ADD,
                                  [AGGREGATE_PROD] = OP_MUL,
                                  [AGGREGATE_MIN] = OP_MIN,
                                  [AGGREGATE_MAX] = OP_MAX};
    struct object given = call_argument(call, "initial");
    if (object_is_given(given)) {
        tensor_require_plain(g, result, "an aggregate with initial=");
        given = object_to_number(g, given, "initial=");
        struct node *initial = tensor_data(object_to_tensor_as(g, given, result.dtype, "initial="));
        struct node *joined = node_binary(g, ops[kind], tensor_data(result), initial);
        result.planes[0] = result.valid ? node_select(g, result.valid, joined, initial) : joined;
        result.valid = NULL;
    }
    return aggregate_dtype(g, result, call_argument(call, "dtype"), false);
}
