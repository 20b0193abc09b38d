/* The aggregates, written in terms of a grouping's two operations. Means and variances neither
 * overflow on the way nor lose digits to cancellation. */
#include "tensor/aggregate.h"

#include <math.h>

#include "ir/narrow_atomics.h"
#include "tensor/decimal/aggregate.h"
#include "tensor/filter.h"
#include "tensor/promote.h"
#include "tensor/statistic.h"
#include "tensor/texts.h"

/* The values being aggregated. */
struct grouped_values {
    const struct grouping *grouping;
    struct node *values;
    struct node *live;  /* NULL for all */
    struct node *count; /* of the live ones in each group, as i64 */
};

enum type sum_result_type(enum type type)
{
    if (type_is_float(type))
        return type;
    return type_is_unsigned(type) ? TYPE_U64 : TYPE_I64;
}

enum type sum_working_type(enum type type)
{
    return type == TYPE_F16 || type == TYPE_BF16 ? TYPE_F32 : sum_result_type(type);
}

static struct node *reduce(struct graph *g, const struct grouped_values *input, enum reduce_op kind,
                           struct node *values)
{
    return input->grouping->reduce(g, input->grouping, kind, values, input->live);
}

static struct node *spread(struct graph *g, const struct grouped_values *input,
                           struct node *results)
{
    return input->grouping->spread(g, input->grouping, results);
}

static struct node *count_live(struct graph *g, const struct grouping *grouping,
                               struct node *values, struct node *live)
{
    if (grouping->count)
        return grouping->count(g, grouping, live);
    if (!live && grouping->group_size != SIZE_VARIES)
        return node_broadcast(g, node_integer(g, TYPE_I64, grouping->group_size), &grouping->shape);
    struct node *ones = live ? node_cast(g, live, TYPE_I64)
                             : node_broadcast(g, node_integer(g, TYPE_I64, 1), &values->shape);
    return grouping->reduce(g, grouping, REDUCE_SUM, ones, NULL);
}

static struct node *widened(struct graph *g, const struct grouped_values *input)
{
    enum type type = input->values->type;
    bool in_f64 = type_is_float(type) && input->grouping->sums_in_f64;
    return node_cast(g, input->values, in_f64 ? TYPE_F64 : sum_working_type(type));
}

/* A product in f64 by key takes 64-bit atomics. */
static struct node *factors(struct graph *g, const struct grouped_values *input)
{
    struct node *x = input->values;
    return has_narrow_atomics(g, x, x) ? node_cast(g, x, sum_working_type(x->type))
                                       : widened(g, input);
}

static struct node *scaled(struct graph *g, struct node *x, double factor)
{
    return node_binary(g, OP_MUL, x, node_real(g, x->type, factor));
}

static struct node *per_value(struct graph *g, const struct grouped_values *input,
                              struct node *total)
{
    return node_binary(g, OP_DIV, total, node_cast(g, input->count, total->type));
}

static struct node *is_finite(struct graph *g, struct node *x)
{
    return node_binary(g, OP_LT, node_unary(g, OP_ABS, x), node_real(g, x->type, INFINITY));
}

/* The sum of integers, modulo 2^64. */
static struct node *wrapped_sum(struct graph *g, const struct grouped_values *input)
{
    return node_cast(g, reduce(g, input, REDUCE_SUM, widened(g, input)), TYPE_I64);
}

/* The wrapped sum has the low 64 bits exactly, and a float sum is close enough to tell how many
 * times it wrapped. That holds at any length, whereas sums of 32-bit halves overflow at 2^32. */
static struct node *integer_mean(struct graph *g, const struct grouped_values *input)
{
    struct node *total = node_cast(g, wrapped_sum(g, input), TYPE_F64);
    if (type_size(input->values->type) == 8 ||
        (type_size(input->values->type) == 4 && input->values->count > INT32_MAX)) {
        struct node *rough = reduce(g, input, REDUCE_SUM, node_cast(g, input->values, TYPE_F64));
        struct node *lost = node_binary(g, OP_SUB, rough, total);
        struct node *wraps = node_unary(g, OP_ROUND, scaled(g, lost, 0x1p-64));
        total = node_binary(g, OP_ADD, total, scaled(g, wraps, 0x1p64));
    }
    return per_value(g, input, total);
}

/* A second sum, of values scaled down by more than any count, stands in if the first overflows. */
static struct node *float_mean(struct graph *g, const struct grouped_values *input)
{
    struct node *values = widened(g, input);
    struct node *mean = per_value(g, input, reduce(g, input, REDUCE_SUM, values));
    if (values->type != input->values->type && input->values->type != TYPE_BF16)
        return mean;
    const double margin = 2.0 * (double)MAX_ELEMENTS;
    struct node *small = reduce(g, input, REDUCE_SUM, scaled(g, values, 1 / margin));
    return node_select(g, is_finite(g, mean), mean, scaled(g, per_value(g, input, small), margin));
}

/* In the working type: f32 or f64. */
static struct node *mean_of(struct graph *g, const struct grouped_values *input)
{
    return type_is_float(input->values->type) ? float_mean(g, input) : integer_mean(g, input);
}

/* f64 cannot tell large 64-bit integers apart, so the mean is split into a whole `centre`, which
 * is subtracted exactly, and the little that remains. */
static struct node *wide_deviations(struct graph *g, const struct grouped_values *input,
                                    struct node *mean)
{
    struct node *x = input->values;
    struct node *centre = node_cast(g, mean, x->type);
    struct node *covered = node_binary(g, OP_MUL, node_cast(g, centre, TYPE_I64), input->count);
    struct node *excess = node_binary(g, OP_SUB, wrapped_sum(g, input), covered);
    struct node *remainder = per_value(g, input, node_cast(g, excess, TYPE_F64));

    centre = spread(g, input, centre);
    struct node *gap = node_binary(g, OP_SUB, node_binary(g, OP_MAX, x, centre),
                                   node_binary(g, OP_MIN, x, centre));
    gap = node_cast(g, node_cast(g, gap, TYPE_U64), TYPE_F64);
    gap = node_select(g, node_binary(g, OP_LT, x, centre), node_unary(g, OP_NEG, gap), gap);
    return node_binary(g, OP_SUB, gap, spread(g, input, remainder));
}

static struct node *sum_of_squares(struct graph *g, const struct grouped_values *input,
                                   struct node *x)
{
    return reduce(g, input, REDUCE_SUM, node_binary(g, OP_MUL, x, x));
}

static struct node *squared_deviations(struct graph *g, const struct grouped_values *input)
{
    struct node *mean = mean_of(g, input), *x = input->values;
    if (type_is_integer(x->type) && type_size(x->type) == 8)
        return sum_of_squares(g, input, wide_deviations(g, input, mean));
    struct node *deviations =
        node_binary(g, OP_SUB, node_cast(g, x, mean->type), spread(g, input, mean));
    struct node *squares = sum_of_squares(g, input, deviations);

    /* The deviations would add up to 0 but for the mean's rounding, whose share this removes. */
    struct node *drift = reduce(g, input, REDUCE_SUM, deviations);
    struct node *share = node_binary(g, OP_MUL, drift, per_value(g, input, drift));
    struct node *corrected = node_binary_int(g, OP_MAX, node_binary(g, OP_SUB, squares, share), 0);
    return node_select(g, is_finite(g, squares), corrected, squares);
}

static struct node *variance_of(struct graph *g, const struct grouped_values *input, double ddof)
{
    struct node *squares = squared_deviations(g, input);
    struct node *freedom = node_binary(g, OP_SUB, node_cast(g, input->count, squares->type),
                                       node_real(g, squares->type, ddof));
    return node_binary(g, OP_DIV, squares, node_binary_int(g, OP_MAX, freedom, 0));
}

static struct node *compute(struct graph *g, const struct grouped_values *input,
                            enum aggregate kind, double ddof)
{
    struct node *x = input->values;
    enum type real = type_is_float(x->type) ? x->type : TYPE_F64;
    switch (kind) {
    case AGGREGATE_SUM:
    case AGGREGATE_PROD:
        x = kind == AGGREGATE_SUM ? reduce(g, input, REDUCE_SUM, widened(g, input))
                                  : reduce(g, input, REDUCE_PROD, factors(g, input));
        return node_cast(g, x, sum_result_type(input->values->type));
    case AGGREGATE_MIN:
        return reduce(g, input, REDUCE_MIN, x);
    case AGGREGATE_MAX:
        return reduce(g, input, REDUCE_MAX, x);
    case AGGREGATE_MEAN:
        return node_cast(g, mean_of(g, input), real);
    case AGGREGATE_VAR:
        return node_cast(g, variance_of(g, input, ddof), real);
    case AGGREGATE_STD:
        return node_cast(g, node_unary(g, OP_SQRT, variance_of(g, input, ddof)), real);
    case AGGREGATE_ARGMIN:
        return reduce(g, input, REDUCE_ARGMIN, x);
    case AGGREGATE_ARGMAX:
        return reduce(g, input, REDUCE_ARGMAX, x);
    case AGGREGATE_ANY:
        return reduce(g, input, REDUCE_MAX, node_cast(g, x, TYPE_BOOL));
    case AGGREGATE_ALL:
        return reduce(g, input, REDUCE_MIN, node_cast(g, x, TYPE_BOOL));
    case AGGREGATE_COUNT:
        break;
    }
    return node_pin(g, input->count, x->device);
}

static const struct {
    bool any_type;     /* it takes dates, timestamps and texts too */
    bool picks_value;  /* its result is one of the values */
    bool needs_values; /* it is null over none */
    bool keeps_units;  /* of durations it is a duration */
} traits[] = {
    [AGGREGATE_SUM] = {.keeps_units = true},
    [AGGREGATE_MIN] = {.any_type = true, .picks_value = true, .needs_values = true},
    [AGGREGATE_MAX] = {.any_type = true, .picks_value = true, .needs_values = true},
    [AGGREGATE_MEAN] = {.needs_values = true, .keeps_units = true},
    [AGGREGATE_VAR] = {.needs_values = true},
    [AGGREGATE_STD] = {.needs_values = true, .keeps_units = true},
    [AGGREGATE_ARGMIN] = {.any_type = true, .needs_values = true},
    [AGGREGATE_ARGMAX] = {.any_type = true, .needs_values = true},
    [AGGREGATE_COUNT] = {.any_type = true},
};

struct tensor aggregate_apply(struct graph *g, const struct grouping *grouping, enum aggregate kind,
                              struct tensor x, double ddof, const char *what)
{
    struct dtype given = x.dtype;
    bool is_exact = given.id == TYPE_DECIMAL && kind != AGGREGATE_COUNT &&
                    (traits[kind].any_type || kind == AGGREGATE_SUM || kind == AGGREGATE_MEAN);
    if (given.id == TYPE_DURATION && !traits[kind].any_type && !traits[kind].keeps_units)
        tensor_require_plain(g, x, what);
    if (!traits[kind].any_type && !is_exact)
        x = statistic_input(g, x, what);
    if (kind != AGGREGATE_COUNT)
        x = texts_sorted(g, x);
    struct node *live = tensor_live(g, x);
    struct grouped_values input = {grouping, x.planes[0], live,
                                   count_live(g, grouping, x.planes[0], live)};
    struct tensor result = is_exact ? decimal_aggregate(g, grouping, kind, x, live, input.count)
                                    : tensor_of(compute(g, &input, kind, ddof));
    if (traits[kind].picks_value) {
        result.dtype = x.dtype;
        result.dictionary = x.dictionary;
    }
    if (traits[kind].needs_values && (live || grouping->group_size == 0))
        result.valid = node_cast(g, input.count, TYPE_BOOL);
    return traits[kind].keeps_units ? statistic_output(g, result, given) : result;
}
