/* The aggregates, written in terms of a grouping's two operations. Means and variances neither
 * overflow on the way nor lose digits to cancellation. */
#include "tensor/aggregate.h"

#include <math.h>

#include "tensor/filter.h"
#include "tensor/promote.h"

/* The values being aggregated. */
struct sample {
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

static struct node *fold(struct graph *g, const struct sample *sample, enum reduce_op kind,
                         struct node *values)
{
    return sample->grouping->fold(g, sample->grouping, kind, values, sample->live);
}

static struct node *spread(struct graph *g, const struct sample *sample, struct node *results)
{
    return sample->grouping->spread(g, sample->grouping, results);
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
    return grouping->fold(g, grouping, REDUCE_SUM, ones, NULL);
}

static struct node *widened(struct graph *g, const struct sample *sample)
{
    enum type type = sample->values->type;
    bool in_f64 = type_is_float(type) && sample->grouping->sums_in_f64;
    return node_cast(g, sample->values, in_f64 ? TYPE_F64 : sum_working_type(type));
}

static struct node *scaled(struct graph *g, struct node *x, double factor)
{
    return node_binary(g, OP_MUL, x, node_real(g, x->type, factor));
}

static struct node *per_value(struct graph *g, const struct sample *sample, struct node *total)
{
    return node_binary(g, OP_DIV, total, node_cast(g, sample->count, total->type));
}

static struct node *is_finite(struct graph *g, struct node *x)
{
    return node_binary(g, OP_LT, node_unary(g, OP_ABS, x), node_real(g, x->type, INFINITY));
}

/* The sum of integers, modulo 2^64. */
static struct node *wrapped_sum(struct graph *g, const struct sample *sample)
{
    return node_cast(g, fold(g, sample, REDUCE_SUM, widened(g, sample)), TYPE_I64);
}

/* The wrapped sum has the low 64 bits exactly, and a float sum is close enough to tell how many
 * times it wrapped. That holds at any length, whereas sums of 32-bit halves overflow at 2^32. */
static struct node *integer_mean(struct graph *g, const struct sample *sample)
{
    struct node *total = node_cast(g, wrapped_sum(g, sample), TYPE_F64);
    if (type_size(sample->values->type) == 8 ||
        (type_size(sample->values->type) == 4 && sample->values->count > INT32_MAX)) {
        struct node *rough = fold(g, sample, REDUCE_SUM, node_cast(g, sample->values, TYPE_F64));
        struct node *lost = node_binary(g, OP_SUB, rough, total);
        struct node *wraps = node_unary(g, OP_ROUND, scaled(g, lost, 0x1p-64));
        total = node_binary(g, OP_ADD, total, scaled(g, wraps, 0x1p64));
    }
    return per_value(g, sample, total);
}

/* A second sum, of values scaled down by more than any count, stands in if the first overflows. */
static struct node *float_mean(struct graph *g, const struct sample *sample)
{
    struct node *values = widened(g, sample);
    struct node *mean = per_value(g, sample, fold(g, sample, REDUCE_SUM, values));
    if (values->type != sample->values->type && sample->values->type != TYPE_BF16)
        return mean;
    const double margin = 2.0 * (double)MAX_ELEMENTS;
    struct node *small = fold(g, sample, REDUCE_SUM, scaled(g, values, 1 / margin));
    return node_select(g, is_finite(g, mean), mean, scaled(g, per_value(g, sample, small), margin));
}

/* In the working type: f32 or f64. */
static struct node *mean_of(struct graph *g, const struct sample *sample)
{
    return type_is_float(sample->values->type) ? float_mean(g, sample) : integer_mean(g, sample);
}

/* f64 cannot tell large 64-bit integers apart, so the mean is split into a whole `centre`, which
 * is subtracted exactly, and the little that remains. */
static struct node *wide_deviations(struct graph *g, const struct sample *sample, struct node *mean)
{
    struct node *x = sample->values;
    struct node *centre = node_cast(g, mean, x->type);
    struct node *covered = node_binary(g, OP_MUL, node_cast(g, centre, TYPE_I64), sample->count);
    struct node *excess = node_binary(g, OP_SUB, wrapped_sum(g, sample), covered);
    struct node *remainder = per_value(g, sample, node_cast(g, excess, TYPE_F64));

    centre = spread(g, sample, centre);
    struct node *gap = node_binary(g, OP_SUB, node_binary(g, OP_MAX, x, centre),
                                   node_binary(g, OP_MIN, x, centre));
    gap = node_cast(g, node_cast(g, gap, TYPE_U64), TYPE_F64);
    gap = node_select(g, node_binary(g, OP_LT, x, centre), node_unary(g, OP_NEG, gap), gap);
    return node_binary(g, OP_SUB, gap, spread(g, sample, remainder));
}

static struct node *sum_of_squares(struct graph *g, const struct sample *sample, struct node *x)
{
    return fold(g, sample, REDUCE_SUM, node_binary(g, OP_MUL, x, x));
}

static struct node *squared_deviations(struct graph *g, const struct sample *sample)
{
    struct node *mean = mean_of(g, sample), *x = sample->values;
    if (type_is_integer(x->type) && type_size(x->type) == 8)
        return sum_of_squares(g, sample, wide_deviations(g, sample, mean));
    struct node *deviations =
        node_binary(g, OP_SUB, node_cast(g, x, mean->type), spread(g, sample, mean));
    struct node *squares = sum_of_squares(g, sample, deviations);

    /* The deviations would add up to 0 but for the mean's rounding, whose share this removes. */
    struct node *drift = fold(g, sample, REDUCE_SUM, deviations);
    struct node *share = node_binary(g, OP_MUL, drift, per_value(g, sample, drift));
    struct node *corrected = node_binary_int(g, OP_MAX, node_binary(g, OP_SUB, squares, share), 0);
    return node_select(g, is_finite(g, squares), corrected, squares);
}

static struct node *variance_of(struct graph *g, const struct sample *sample, double ddof)
{
    struct node *squares = squared_deviations(g, sample);
    struct node *freedom = node_binary(g, OP_SUB, node_cast(g, sample->count, squares->type),
                                       node_real(g, squares->type, ddof));
    return node_binary(g, OP_DIV, squares, node_binary_int(g, OP_MAX, freedom, 0));
}

static struct node *compute(struct graph *g, const struct sample *sample, enum aggregate kind,
                            double ddof)
{
    struct node *x = sample->values;
    enum type real = type_is_float(x->type) ? x->type : TYPE_F64;
    switch (kind) {
    case AGGREGATE_SUM:
    case AGGREGATE_PROD:
        x = fold(g, sample, kind == AGGREGATE_SUM ? REDUCE_SUM : REDUCE_PROD, widened(g, sample));
        return node_cast(g, x, sum_result_type(sample->values->type));
    case AGGREGATE_MIN:
        return fold(g, sample, REDUCE_MIN, x);
    case AGGREGATE_MAX:
        return fold(g, sample, REDUCE_MAX, x);
    case AGGREGATE_MEAN:
        return node_cast(g, mean_of(g, sample), real);
    case AGGREGATE_VAR:
        return node_cast(g, variance_of(g, sample, ddof), real);
    case AGGREGATE_STD:
        return node_cast(g, node_unary(g, OP_SQRT, variance_of(g, sample, ddof)), real);
    case AGGREGATE_ARGMIN:
        return fold(g, sample, REDUCE_ARGMIN, x);
    case AGGREGATE_ARGMAX:
        return fold(g, sample, REDUCE_ARGMAX, x);
    case AGGREGATE_ANY:
        return fold(g, sample, REDUCE_MAX, node_cast(g, x, TYPE_BOOL));
    case AGGREGATE_ALL:
        return fold(g, sample, REDUCE_MIN, node_cast(g, x, TYPE_BOOL));
    case AGGREGATE_COUNT:
        break;
    }
    return node_pin(g, sample->count, x->device);
}

static const struct {
    bool any_type;     /* it takes dates, timestamps and texts too */
    bool picks_value;  /* its result is one of the values */
    bool needs_values; /* it is null over none */
} traits[] = {
    [AGGREGATE_MIN] = {.any_type = true, .picks_value = true, .needs_values = true},
    [AGGREGATE_MAX] = {.any_type = true, .picks_value = true, .needs_values = true},
    [AGGREGATE_MEAN] = {.needs_values = true},
    [AGGREGATE_VAR] = {.needs_values = true},
    [AGGREGATE_STD] = {.needs_values = true},
    [AGGREGATE_ARGMIN] = {.any_type = true, .needs_values = true},
    [AGGREGATE_ARGMAX] = {.any_type = true, .needs_values = true},
    [AGGREGATE_COUNT] = {.any_type = true},
};

struct tensor aggregate_apply(struct graph *g, const struct grouping *grouping, enum aggregate kind,
                              struct tensor x, double ddof, const char *what)
{
    if (!traits[kind].any_type)
        tensor_require_plain(g, x, what);
    struct node *live = tensor_live(g, x);
    struct sample sample = {grouping, tensor_data(x), live,
                            count_live(g, grouping, tensor_data(x), live)};
    struct tensor result = tensor_of(compute(g, &sample, kind, ddof));
    if (traits[kind].picks_value) {
        result.dtype = x.dtype;
        result.dictionary = x.dictionary;
    }
    if (traits[kind].needs_values && (live || grouping->group_size == 0))
        result.valid = node_cast(g, sample.count, TYPE_BOOL);
    return result;
}
