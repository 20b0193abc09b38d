#include "relational/quantile.h"

#include <math.h>

#include "ops/scalar.h"
#include "relational/order.h"
#include "tensor/move.h"

/* `x` as [groups, values], where the values are those along `axes`. */
static struct tensor as_groups(struct graph *g, struct tensor x, unsigned axes)
{
    const struct shape *shape = tensor_shape(x);
    struct shape grouped = {2, {1, 1}};
    int order[MAX_RANK], count = 0;
    for (unsigned reduced = 0; reduced < 2; reduced++) {
        for (int axis = 0; axis < shape->rank; axis++) {
            if ((axes >> axis & 1) == reduced) {
                order[count++] = axis;
                grouped.dims[reduced] *= shape->dims[axis];
            }
        }
    }
    x = TENSOR_MOVE(g, x, node_permute, order);
    return TENSOR_MOVE(g, x, node_reshape, &grouped);
}

/* Empty groups as groups of one null, so that there is something to read. */
static struct tensor with_a_value(struct graph *g, struct tensor x)
{
    struct shape shape = {2, {tensor_shape(x)->dims[0], 1}};
    if (tensor_shape(x)->dims[1] > 0)
        return x;
    struct node *none = node_broadcast(g, node_integer(g, TYPE_BOOL, 0), &shape);
    none = node_pin(g, none, tensor_device(x));
    return tensor_with_data(x, node_cast(g, none, x.dtype.id), none);
}

/* Nulls sort last as the greatest value, which spares carrying their positions along. */
static struct node *sorted_values(struct graph *g, struct tensor x)
{
    union scalar greatest =
        type_is_float(x.dtype.id) ? (union scalar){.f = NAN} : scalar_highest(x.dtype.id);
    if (x.valid)
        x = tensor_of(
            node_select(g, x.valid, tensor_data(x), node_scalar(g, x.dtype.id, greatest)));
    return tensor_data(order_sort(g, x, false));
}

/* The point `t` of the way from `a` to `b`. Weights serve where their difference is infinite, and
 * halfway, where they round only once. */
static struct node *interpolate(struct graph *g, struct node *a, struct node *b, struct node *t)
{
    struct node *rest = node_binary(g, OP_SUB, node_integer(g, TYPE_F64, 1), t);
    struct node *gap = node_binary(g, OP_SUB, b, a);
    struct node *from_nearer =
        node_select(g, node_binary(g, OP_LT, t, rest),
                    node_binary(g, OP_ADD, a, node_binary(g, OP_MUL, gap, t)),
                    node_binary(g, OP_SUB, b, node_binary(g, OP_MUL, gap, rest)));
    struct node *weighted =
        node_binary(g, OP_ADD, node_binary(g, OP_MUL, a, rest), node_binary(g, OP_MUL, b, t));
    struct node *by_gap = node_both(g, node_binary(g, OP_NE, t, rest),
                                    node_binary(g, OP_LT, gap, node_real(g, TYPE_F64, INFINITY)));
    return node_select(g, node_binary(g, OP_EQ, a, b), a,
                       node_select(g, by_gap, from_nearer, weighted));
}

static struct node *value_at(struct graph *g, const struct ranked_values *values,
                             struct node *places)
{
    return values->at(g, values, node_cast(g, places, TYPE_I64));
}

static struct node *value_near(struct graph *g, const struct ranked_values *values,
                               struct node *place, enum quantile_method method)
{
    if (method == QUANTILE_NEAREST)
        return value_at(g, values, node_unary(g, OP_ROUND, place));
    struct node *below = node_unary(g, OP_FLOOR, place);
    struct node *lower = value_at(g, values, below);
    struct node *higher = value_at(g, values, node_unary(g, OP_CEIL, place));
    if (method == QUANTILE_LOWER || method == QUANTILE_HIGHER)
        return method == QUANTILE_LOWER ? lower : higher;
    struct node *way = method == QUANTILE_MIDPOINT ? node_real(g, TYPE_F64, 0.5)
                                                   : node_binary(g, OP_SUB, place, below);
    return interpolate(g, node_cast(g, lower, TYPE_F64), node_cast(g, higher, TYPE_F64), way);
}

struct node *quantile_of_ranked(struct graph *g, const struct ranked_values *values,
                                struct node *counts, struct node *fractions,
                                enum quantile_method method)
{
    struct node *last = node_binary_int(g, OP_MAX, node_binary_int(g, OP_SUB, counts, 1), 0);
    struct node *place = node_binary(g, OP_MUL, node_cast(g, last, TYPE_F64), fractions);
    struct node *value = value_near(g, values, place, method);
    struct node *greatest = value_at(g, values, last);
    if (!type_is_float(greatest->type))
        return value;
    greatest = node_cast(g, greatest, value->type);
    return node_select(g, node_binary(g, OP_EQ, greatest, greatest), value, greatest);
}

struct sorted_runs {
    struct ranked_values values;
    struct node *sorted, *starts;
};

static struct node *run_value_at(struct graph *g, const struct ranked_values *values,
                                 struct node *places)
{
    const struct sorted_runs *runs = CONTAINER_OF(values, const struct sorted_runs, values);
    if (runs->starts)
        places = node_binary(g, OP_ADD, runs->starts, places);
    return node_take_along(g, runs->sorted, places);
}

struct node *quantile_of_runs(struct graph *g, struct node *sorted, struct node *starts,
                              struct node *counts, struct node *fractions,
                              enum quantile_method method)
{
    const struct sorted_runs runs = {{run_value_at}, sorted, starts};
    return quantile_of_ranked(g, &runs.values, counts, fractions, method);
}

struct tensor quantile_along_axes(struct graph *g, struct tensor x, unsigned axes,
                                  struct node *fractions, enum quantile_method method)
{
    x = with_a_value(g, as_groups(g, x, axes));
    struct shape one_each = {2, {tensor_shape(x)->dims[0], 1}};
    struct node *counts =
        x.valid ? node_reduce(g, REDUCE_SUM, node_cast(g, x.valid, TYPE_I64), NULL, 1U << 1)
                : node_broadcast(g, node_integer(g, TYPE_I64, tensor_shape(x)->dims[1]), &one_each);
    fractions = node_reshape(g, fractions, &(struct shape){1, {fractions->count}});
    struct node *values = quantile_of_runs(g, sorted_values(g, x), NULL, counts, fractions, method);
    struct tensor result =
        tensor_of(type_is_float(x.dtype.id) ? node_cast(g, values, x.dtype.id) : values);
    if (x.valid)
        result.valid = node_broadcast(g, node_binary_int(g, OP_NE, counts, 0), &values->shape);
    static const int swapped[] = {1, 0};
    return TENSOR_MOVE(g, result, node_permute, swapped);
}

struct node *quantile_check_fractions(struct graph *g, struct tensor fractions)
{
    struct node *zero = node_integer(g, TYPE_F64, 0);
    struct node *inside = node_both(
        g, node_binary(g, OP_LE, zero, tensor_data(fractions)),
        node_both(g, node_binary_int(g, OP_LE, tensor_data(fractions), 1), fractions.valid));
    return node_check(g, node_select(g, inside, tensor_data(fractions), zero),
                      node_unary(g, OP_NOT, inside), E_RANGE,
                      "quantile's q is not between 0 and 1");
}
