/* The Reduce and scan family: aggregates along axes, cumsum and scatter_add. A pending filter is
 * applied first only where positions depend on it. */
#include "builtins/array/aggregate_arguments.h"
#include "builtins/families.h"
#include "ir/narrow_atomics.h"
#include "tensor/aggregate.h"
#include "tensor/axes.h"
#include "tensor/axis_grouping.h"
#include "tensor/convert.h"
#include "tensor/decimal/aggregate.h"
#include "tensor/filter.h"
#include "tensor/index/selection.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

static const char *argument_name(struct graph *g, const struct builtin_call *call,
                                 const char *param)
{
    return graph_printf(g, "%s's %s", call->builtin->name, param);
}

/* Python's max(a, b) puts `b` where the axis goes. */
static void refuse_second_value(struct graph *g, const char *name, bool is_max, struct object axis,
                                int rank)
{
    const char *advice = is_max ? "for the larger of two values write maximum(a, b)"
                                : "for the smaller of two values write minimum(a, b)";
    bool is_array = axis.kind == OBJECT_TENSOR;
    if (axis.kind == OBJECT_FLOAT || (is_array && !type_is_integer(axis.tensor.dtype.id)))
        graph_fail(g, E_TYPE, "%s's axis must be an integer, not %s; %s", name,
                   object_describe(g, axis), advice);
    if ((axis.kind == OBJECT_INTEGER && (axis.integer < -rank || axis.integer >= rank)) ||
        (is_array && !axis.tensor.keep && tensor_size(axis.tensor) > rank))
        graph_fail(g, E_RANGE, "%s's axis is out of range for an array with %d %s; %s", name, rank,
                   rank == 1 ? "axis" : "axes", advice);
}

static struct object trace_aggregate(struct graph *g, const struct builtin_call *call)
{
    enum aggregate kind = (enum aggregate)call->builtin->variant;
    const char *what = argument_name(g, call, "argument");
    struct tensor x = aggregate_input(g, call, what);
    int rank = tensor_rank(x);
    struct object axis = call_argument(call, "axis");
    if (kind == AGGREGATE_MIN || kind == AGGREGATE_MAX)
        refuse_second_value(g, call->builtin->name, kind == AGGREGATE_MAX, axis, rank);
    unsigned axes = object_is_given(axis)
                        ? object_to_axes(g, axis, rank, argument_name(g, call, "axis"))
                        : all_axes(rank);

    /* If each row has results of its own, the filter passes on to those. */
    struct node *keep = axes & 1 ? NULL : x.keep;
    if (keep)
        x.keep = NULL;
    if (kind == AGGREGATE_ARGMIN || kind == AGGREGATE_ARGMAX)
        x = tensor_settle(g, x);
    struct axis_grouping grouping = axis_grouping(tensor_shape(x), axes);
    struct tensor result =
        aggregate_apply(g, &grouping.grouping, kind, x, aggregate_ddof(g, call), what);
    if (!object_to_bool(g, call_argument(call, "keepdims"), false, "keepdims")) {
        struct shape shape = shape_without_axes(tensor_shape(x), axes);
        result = TENSOR_MOVE(g, result, node_reshape, &shape);
    }
    result.keep = keep;
    return object_tensor(aggregate_output(g, call, kind, result));
}

static struct object trace_cumsum(struct graph *g, const struct builtin_call *call)
{
    static const char what[] = "cumsum's argument";
    struct tensor x =
        aggregate_dtype(g, object_to_tensor(g, call->args[0], what), call->args[2], true);
    bool is_duration = x.dtype.id == TYPE_DURATION;
    if (x.dtype.id != TYPE_DECIMAL && !is_duration)
        tensor_require_plain(g, x, what);
    int axis = 0;
    if (object_is_given(call->args[1]))
        axis = object_to_axis(g, call->args[1], tensor_rank(x), "cumsum's axis");
    else
        x = tensor_flatten(g, x);
    if (x.dtype.id == TYPE_DECIMAL)
        return object_tensor(aggregate_dtype(g, decimal_cumsum(g, x, axis), call->args[2], false));

    struct node *terms = node_cast(g, tensor_data(x), sum_working_type(x.dtype.id));
    struct node *live = tensor_live(g, x);
    if (live)
        terms = node_select(g, live, terms, node_integer(g, terms->type, 0));
    x.dtype = dtype_of(is_duration ? TYPE_DURATION : sum_result_type(x.dtype.id));
    x.planes[0] = node_cast(g, node_scan(g, terms, axis), type_storage(x.dtype.id));
    return object_tensor(aggregate_dtype(g, x, call->args[2], false));
}

/* Additions land in no fixed order, so floats are added in f64. The exception is a few values
 * going into a large f32 array, where widening it would be nearly all of the work. A device without
 * 64-bit atomics has no f64 sum with a gradient. */
static enum type scatter_working_type(const struct graph *g, const struct node *x, int64_t n_values)
{
    enum {
        LARGE_ARRAY = 1 << 22,
        SPARSE_RATIO = 64
    };
    if (!type_is_float(x->type))
        return type_size(x->type) < 4 ? TYPE_I32 : x->type;
    if (g->differentiates && has_narrow_atomics(g, x, x))
        return sum_working_type(x->type);
    bool sparse = x->count >= LARGE_ARRAY && x->count / SPARSE_RATIO > n_values;
    return sparse && x->type == TYPE_F32 ? TYPE_F32 : TYPE_F64;
}

static struct object trace_scatter_add(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "scatter_add's x");
    tensor_require_plain(g, x, "scatter_add's x");
    struct object indices = index_prepare(g, call->args[1]);
    if (indices.kind == OBJECT_INTEGER)
        indices = object_tensor(object_to_tensor(g, indices, "scatter_add's indices"));
    if (indices.kind != OBJECT_TENSOR)
        graph_fail(g, E_TYPE, "scatter_add's indices must be integers, not %s",
                   object_describe(g, indices));
    struct selection selection = selection_resolve(g, tensor_shape(x), (struct list){1, &indices});

    enum type working = scatter_working_type(g, tensor_data(x), shape_count(&selection.shape));
    struct tensor values = object_to_tensor_as(
        g, call->args[2], dtype_of(type_is_float(x.dtype.id) ? working : x.dtype.id),
        "scatter_add's values");
    values = selection_fit(g, &selection.shape, values);
    struct node *sums = node_scatter(g, REDUCE_SUM, node_cast(g, tensor_data(x), working),
                                     selection_targets(g, &selection, values.valid),
                                     node_cast(g, tensor_data(values), working));
    x.planes[0] = node_cast(g, sums, x.dtype.id);
    return object_tensor(x);
}

#define POSITION_PARAMS "x, axis=, keepdims="
#define AGGREGATE_PARAMS POSITION_PARAMS ", where="
#define TOTAL_PARAMS "x, axis=, dtype=, keepdims=, where="

const struct builtin reduce_builtins[] = {
    {"sum", TOTAL_PARAMS ", initial=", trace_aggregate, AGGREGATE_SUM},
    {"prod", TOTAL_PARAMS ", initial=", trace_aggregate, AGGREGATE_PROD},
    {"mean", TOTAL_PARAMS, trace_aggregate, AGGREGATE_MEAN},
    {"var", TOTAL_PARAMS ", ddof=", trace_aggregate, AGGREGATE_VAR},
    {"std", TOTAL_PARAMS ", ddof=", trace_aggregate, AGGREGATE_STD},
    {"min", AGGREGATE_PARAMS ", initial=", trace_aggregate, AGGREGATE_MIN},
    {"max", AGGREGATE_PARAMS ", initial=", trace_aggregate, AGGREGATE_MAX},
    {"argmin", POSITION_PARAMS, trace_aggregate, AGGREGATE_ARGMIN},
    {"argmax", POSITION_PARAMS, trace_aggregate, AGGREGATE_ARGMAX},
    {"any", AGGREGATE_PARAMS, trace_aggregate, AGGREGATE_ANY},
    {"all", AGGREGATE_PARAMS, trace_aggregate, AGGREGATE_ALL},
    {"count", AGGREGATE_PARAMS, trace_aggregate, AGGREGATE_COUNT},
    {"cumsum", "x, axis=, dtype=", trace_cumsum},
    {"scatter_add", "x, indices, values", trace_scatter_add},
    {0},
};
