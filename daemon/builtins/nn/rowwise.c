/* The functions of neural networks that reduce a row and then use the result along it. Each is
 * written so that the planner can chain it into one step, works in at least f32, and shifts its
 * row by a constant first so that nothing overflows or cancels. Nulls are left out of a row. */
#include <inttypes.h>

#include "builtins/families.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/gradient/variable.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

#define DEFAULT_EPSILON 1e-5

struct row_view {
    struct tensor given;
    /* In the working type. A vector becomes a matrix of one row, since only rows are chained. */
    struct node *values, *valid;
    unsigned axes;
};

static struct row_view rows_of(struct graph *g, const struct builtin_call *call,
                               struct object axis_object)
{
    const char *name = call->builtin->name;
    struct tensor x = object_to_tensor(g, call->args[0], name);
    tensor_require_plain(g, x, name);
    int rank = tensor_rank(x), axis = rank - 1;
    if (rank == 0)
        graph_fail(g, E_SHAPE, "%s takes an array with an axis, not a scalar", name);
    if (object_is_given(axis_object))
        axis = object_to_axis(g, axis_object, rank, graph_printf(g, "%s's axis", name));
    struct row_view rows = {axis == 0 ? tensor_settle(g, x) : x};
    x = rows.given;
    if (rank == 1) {
        x = tensor_merge_leading(g, x, 0);
        axis++;
    }
    rows.values = node_cast(g, tensor_data(x), dtype_promote(g, x.dtype, dtype_of(TYPE_F32)).id);
    rows.valid = x.valid;
    rows.axes = 1U << axis;
    return rows;
}

static struct node *row_sums(struct graph *g, const struct row_view *rows, struct node *terms)
{
    return node_reduce(g, REDUCE_SUM, terms, rows->valid, rows->axes);
}

/* `values` in the shape, and the float type, of what was given. */
static struct tensor rows_result(struct graph *g, const struct row_view *rows, struct node *values)
{
    struct tensor result = rows->given;
    result.dtype = dtype_of(type_float_for(result.dtype.id));
    result.planes[0] = node_reshape(g, node_cast(g, values, result.dtype.id), tensor_shape(result));
    return result;
}

/* Each row less its maximum. The shift changes no result, so it needs no gradient. */
static struct node *shifted(struct graph *g, const struct row_view *rows)
{
    struct node *highest = node_reduce(g, REDUCE_MAX, rows->values, rows->valid, rows->axes);
    return node_binary(g, OP_SUB, rows->values, node_constant(g, highest));
}

static struct node *reciprocal(struct graph *g, struct node *x)
{
    return node_binary(g, OP_DIV, node_integer(g, x->type, 1), x);
}

static struct node *row_sums_where(struct graph *g, const struct row_view *rows, struct node *terms,
                                   struct node *chosen)
{
    return node_reduce(g, REDUCE_SUM, terms, node_both(g, rows->valid, chosen), rows->axes);
}

static struct node *zero_where(struct graph *g, struct node *condition, struct node *x)
{
    return node_select(g, condition, node_integer(g, x->type, 0), x);
}

/* log(part + rest), of a sum that is at least 1; but log(1 + rest / part) where `part_is_one`. The
 * value is the same. Adding a tiny `rest` to 1 would lose it, and with it the gradient of `part`,
 * so the caller leaves log(part) out of its own terms there too. */
static struct node *log_of_sum(struct graph *g, struct node *part, struct node *rest,
                               struct node *part_is_one)
{
    struct node *excess = node_binary(g, OP_ADD, node_binary_int(g, OP_SUB, part, 1), rest);
    if (g->differentiates)
        excess = node_select(g, part_is_one, node_binary(g, OP_DIV, rest, part), excess);
    return node_unary(g, OP_LOG1P, excess);
}

static struct object trace_softmax(struct graph *g, const struct builtin_call *call)
{
    struct row_view rows = rows_of(g, call, call->args[1]);
    struct node *powers = node_unary(g, OP_EXP, shifted(g, &rows));
    struct node *shares = node_binary(g, OP_MUL, powers, reciprocal(g, row_sums(g, &rows, powers)));
    return object_tensor(rows_result(g, &rows, shares));
}

/* The powers of a row's highest scores, which are 1 each, are summed apart from the others. */
static struct object trace_log_softmax(struct graph *g, const struct builtin_call *call)
{
    struct row_view rows = rows_of(g, call, call->args[1]);
    struct node *scores = shifted(g, &rows), *powers = node_unary(g, OP_EXP, scores);
    struct node *is_top = node_binary_int(g, OP_EQ, scores, 0);
    struct node *tops = row_sums_where(g, &rows, powers, is_top);
    struct node *rest = row_sums_where(g, &rows, powers, node_unary(g, OP_NOT, is_top));
    struct node *one_top = node_binary_int(g, OP_EQ, tops, 1);
    if (g->differentiates) {
        struct node *top_score =
            zero_where(g, node_unary(g, OP_NOT, one_top), node_unary(g, OP_LOG, tops));
        scores = zero_where(g, node_binary(g, OP_AND, is_top, one_top),
                            node_binary(g, OP_SUB, scores, top_score));
    }
    return object_tensor(
        rows_result(g, &rows, node_binary(g, OP_SUB, scores, log_of_sum(g, tops, rest, one_top))));
}

/* How many elements along `axes` are valid, in the type of `values`. */
static struct node *count_valid(struct graph *g, struct node *values, struct node *valid,
                                unsigned axes)
{
    if (valid)
        return node_cast(g, node_reduce(g, REDUCE_SUM, node_cast(g, valid, TYPE_I64), NULL, axes),
                         values->type);
    struct shape others = shape_without_axes(&values->shape, axes);
    return node_integer(g, values->type, values->count / MAX(shape_count(&others), 1));
}

static struct node *row_means(struct graph *g, const struct row_view *rows, struct node *terms)
{
    return node_binary(g, OP_DIV, row_sums(g, rows, terms),
                       count_valid(g, terms, rows->valid, rows->axes));
}

/* The first mean is only a centre near the values. `drift` is what its rounding left over. */
static struct node *standardized(struct graph *g, const struct row_view *rows, double epsilon)
{
    struct node *x = rows->values;
    struct node *centred = node_binary(g, OP_SUB, x, node_constant(g, row_means(g, rows, x)));
    struct node *drift = row_means(g, rows, centred);
    struct node *variance =
        node_binary(g, OP_SUB, row_means(g, rows, node_binary(g, OP_MUL, centred, centred)),
                    node_binary(g, OP_MUL, drift, drift));
    variance = node_binary(g, OP_ADD, node_binary_int(g, OP_MAX, variance, 0),
                           node_real(g, x->type, epsilon));
    return node_binary(g, OP_MUL, node_binary(g, OP_SUB, centred, drift),
                       reciprocal(g, node_unary(g, OP_SQRT, variance)));
}

/* Applies a weight or bias, if it was given, and adds its nulls to the result's. */
static struct node *apply_parameter(struct graph *g, struct row_view *rows, enum op op,
                                    struct node *values, struct object object, const char *what)
{
    if (!object_is_given(object))
        return values;
    struct tensor parameter = object_to_array(g, object, what);
    tensor_require_plain(g, parameter, what);
    const struct shape *shape = tensor_shape(rows->given), *own = tensor_shape(parameter);
    int64_t length = shape->dims[shape->rank - 1];
    if (own->rank > 1 || (own->rank == 1 && own->dims[0] != length))
        graph_fail(g, E_SHAPE, "%s must be a scalar or have shape [%" PRId64 "], not %s", what,
                   length, shape_text(own).text);
    if (parameter.valid)
        rows->given.valid =
            node_broadcast(g, node_both(g, rows->given.valid, parameter.valid), shape);
    return node_binary(g, op, values, node_cast(g, tensor_data(parameter), values->type));
}

static double parse_epsilon(struct graph *g, struct object given, const char *what)
{
    double epsilon = object_is_given(given) ? object_to_real(g, given, what) : DEFAULT_EPSILON;
    if (!(epsilon >= 0))
        graph_fail(g, E_INVALID, "%s must be at least 0, not %g", what, epsilon);
    return epsilon;
}

static struct object trace_layer_norm(struct graph *g, const struct builtin_call *call)
{
    struct row_view rows = rows_of(g, call, (struct object){0});
    struct node *values =
        standardized(g, &rows, parse_epsilon(g, call->args[3], "layer_norm's eps"));
    values = apply_parameter(g, &rows, OP_MUL, values, call->args[1], "layer_norm's weight");
    values = apply_parameter(g, &rows, OP_ADD, values, call->args[2], "layer_norm's bias");
    return object_tensor(rows_result(g, &rows, values));
}

static struct object trace_rms_norm(struct graph *g, const struct builtin_call *call)
{
    struct row_view rows = rows_of(g, call, (struct object){0});
    struct node *x = rows.values;
    struct node *epsilon = node_real(g, x->type, parse_epsilon(g, call->args[2], "rms_norm's eps"));
    struct node *power =
        node_binary(g, OP_ADD, row_means(g, &rows, node_binary(g, OP_MUL, x, x)), epsilon);
    struct node *values = node_binary(g, OP_MUL, x, reciprocal(g, node_unary(g, OP_SQRT, power)));
    values = apply_parameter(g, &rows, OP_MUL, values, call->args[1], "rms_norm's weight");
    return object_tensor(rows_result(g, &rows, values));
}

/* As i64, checked against the classes, with a last axis of size 1. */
static struct tensor labels_of(struct graph *g, const struct row_view *rows, struct object object)
{
    struct tensor labels = object_to_array(g, object, "cross_entropy's labels");
    const struct shape *logits = tensor_shape(rows->given);
    struct shape shape = shape_without_axes(logits, 1U << (logits->rank - 1));
    if (!type_is_integer(labels.dtype.id) && labels.dtype.id != TYPE_BOOL)
        graph_fail(g, E_TYPE, "cross_entropy's labels must be integers, not %s",
                   dtype_name(labels.dtype).text);
    if (!shape_equal(&shape, tensor_shape(labels)))
        graph_fail(g, E_SHAPE, "logits of shape %s need labels of shape %s, not %s",
                   shape_text(logits).text, shape_text(&shape).text,
                   shape_text(tensor_shape(labels)).text);

    int64_t n_classes = logits->dims[logits->rank - 1];
    struct node *wide = node_cast(g, tensor_data(labels), TYPE_I64);
    struct node *inside = node_binary_int(g, OP_LT, node_cast(g, wide, TYPE_U64), n_classes);
    if (n_classes == 0 && wide->count > 0)
        graph_fail(g, E_SHAPE, "logits of shape %s have no classes", shape_text(logits).text);
    labels.planes[0] =
        node_check(g, wide, node_both(g, node_unary(g, OP_NOT, inside), labels.valid), E_RANGE,
                   graph_printf(g, "a label is out of range for %" PRId64 " classes", n_classes));
    shape = rows->values->shape;
    shape.dims[shape.rank - 1] = 1;
    return TENSOR_MOVE(g, labels, node_reshape, &shape);
}

/* The label's score is picked by a reduction and not a gather, so that it and its gradient join the
 * row's chain. */
static struct node *row_losses(struct graph *g, const struct row_view *rows, struct node *scores,
                               struct node *is_label)
{
    struct node *rest =
        row_sums_where(g, rows, node_unary(g, OP_EXP, scores), node_unary(g, OP_NOT, is_label));
    struct node *score = node_reduce(g, REDUCE_SUM, scores, is_label, rows->axes);
    struct node *is_top = node_binary_int(g, OP_EQ, score, 0);
    return node_binary(g, OP_SUB, log_of_sum(g, node_unary(g, OP_EXP, score), rest, is_top),
                       zero_where(g, is_top, score));
}

static struct object trace_cross_entropy(struct graph *g, const struct builtin_call *call)
{
    struct object logits = object_tensor(object_to_array(g, call->args[0], "cross_entropy"));
    struct row_view rows =
        rows_of(g, &(struct builtin_call){call->builtin, &logits}, (struct object){0});
    struct tensor labels = labels_of(g, &rows, call->args[1]);
    struct node *scores = shifted(g, &rows);
    struct node *is_label = node_binary(
        g, OP_EQ, node_coordinate(g, &scores->shape, scores->shape.rank - 1), tensor_data(labels));
    struct node *losses = row_losses(g, &rows, scores, is_label);
    struct node *valid = labels.valid;
    if (rows.valid)
        valid = node_both(g, valid, node_reduce(g, REDUCE_MIN, rows.valid, is_label, rows.axes));

    unsigned all = all_axes(losses->shape.rank);
    struct node *count = count_valid(g, losses, valid, all);
    struct node *mean =
        node_binary(g, OP_DIV, node_reduce(g, REDUCE_SUM, losses, valid, all), count);
    struct tensor result = tensor_of(node_cast(g, mean, type_float_for(rows.given.dtype.id)));
    if (valid || losses->count == 0)
        result.valid = node_cast(g, count, TYPE_BOOL);
    return object_tensor(TENSOR_MOVE(g, result, node_reshape, &(struct shape){0}));
}

const struct builtin rowwise_builtins[] = {
    {"softmax", "x, axis=", trace_softmax},
    {"log_softmax", "x, axis=", trace_log_softmax},
    {"layer_norm", "x, weight=, bias=, eps=", trace_layer_norm},
    {"rms_norm", "x, weight=, eps=", trace_rms_norm},
    {"cross_entropy", "logits, labels", trace_cross_entropy},
    {0},
};
