/* The arguments of median and quantile. */
#include "builtins/array/quantile.h"

#include "builtins/families.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/statistic.h"

enum quantile_method quantile_method(struct graph *g, const struct builtin_call *call)
{
    static const char *const names[] = {"linear", "lower", "higher", "nearest", "midpoint", NULL};
    return object_to_choice(g, call_argument(call, "method"), names, "quantile's method");
}

static struct shape result_shape(struct graph *g, const struct shape *source, unsigned axes,
                                 bool keepdims, struct shape shape)
{
    for (int axis = 0; axis < source->rank; axis++)
        if (keepdims || !(axes >> axis & 1))
            shape_insert_axis(g, &shape, shape.rank, axes >> axis & 1 ? 1 : source->dims[axis]);
    return shape;
}

static struct object trace_fractions(struct graph *g, const struct builtin_call *call,
                                     struct node *fractions)
{
    const char *what = graph_printf(g, "%s's argument", call->builtin->name);
    struct tensor given = object_to_array(g, call->args[0], what);
    struct tensor x = statistic_input(g, given, what);
    int rank = tensor_rank(x);
    struct object axis = call_argument(call, "axis");
    unsigned axes = object_is_given(axis) ? object_to_axes(g, axis, rank, "axis") : all_axes(rank);
    bool keepdims = object_to_bool(g, call_argument(call, "keepdims"), false, "keepdims");
    struct shape shape = result_shape(g, tensor_shape(x), axes, keepdims, fractions->shape);
    struct tensor result = quantile_along_axes(g, x, axes, fractions, quantile_method(g, call));
    result = statistic_output(g, result, given.dtype);
    return object_tensor(TENSOR_MOVE(g, result, node_reshape, &shape));
}

static struct object trace_median(struct graph *g, const struct builtin_call *call)
{
    return trace_fractions(g, call, node_real(g, TYPE_F64, 0.5));
}

struct node *quantile_fractions(struct graph *g, struct object given)
{
    struct tensor q =
        tensor_settle(g, object_to_tensor_as(g, given, dtype_of(TYPE_F64), "quantile's q"));
    return quantile_check_fractions(g, q);
}

static struct object trace_quantile(struct graph *g, const struct builtin_call *call)
{
    return trace_fractions(g, call, quantile_fractions(g, call->args[1]));
}

const struct builtin quantile_builtins[] = {
    {"median", "x, axis=, keepdims=", trace_median},
    {"quantile", "x, q, axis=, keepdims=, method=", trace_quantile},
    {0},
};
