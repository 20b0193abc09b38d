/* An extreme is found half by half. Floats are summed in fixed point: each is cut into two
 * integers, in units that the largest value at its position decides, and those add up exactly. For
 * up to 2^31 values that keeps 62 bits below the largest, and the result does not depend on timing.
 */
#include "ir/narrow_atomics.h"

#include <math.h>

enum {
    HALF_BITS = 32,
    FRACTION_BITS = 52,
    BIAS = 1023,
    FIELD_OF_INFINITY = 2 * BIAS + 1,
};

bool has_narrow_atomics(const struct graph *g, const struct node *a, const struct node *b)
{
    const struct device *device = a->device ? a->device : b->device;
    return device_info(device ? device : g->default_device)->lacks_int64_atomics;
}

static struct node *bitcast(struct graph *g, struct node *x, enum type type)
{
    return node_map(g, OP_BITCAST, type, &x);
}

/* Each value's own position's result. */
static struct node *spread(struct graph *g, struct node *results, struct node *positions)
{
    return node_gather(g, results, node_binary_int(g, OP_MAX, positions, 0));
}

/* Turns the bits of a float into an integer that ascends as the float does, and back. */
static struct node *flip_negatives(struct graph *g, struct node *bits)
{
    struct node *signs = node_binary_int(g, OP_SHR, bits, 63);
    return node_binary(g, OP_XOR, bits, node_binary_int(g, OP_AND, signs, INT64_MAX));
}

static struct node *integer_extreme(struct graph *g, enum reduce_op op, struct node *positions,
                                    struct node *values, int64_t count)
{
    enum type high_type = values->type == TYPE_I64 ? TYPE_I32 : TYPE_U32;
    struct node *highs = node_cast(g, node_binary_int(g, OP_SHR, values, HALF_BITS), high_type);
    struct node *high = node_aggregate(g, op, positions, highs, count);
    struct node *lows = node_select(g, node_binary(g, OP_EQ, highs, spread(g, high, positions)),
                                    node_cast(g, values, TYPE_U32),
                                    node_integer(g, TYPE_U32, op == REDUCE_MIN ? UINT32_MAX : 0));
    struct node *low = node_aggregate(g, op, positions, lows, count);
    high = node_binary_int(g, OP_SHL, node_cast(g, high, values->type), HALF_BITS);
    return node_binary(g, OP_OR, high, node_cast(g, low, values->type));
}

struct node *narrow_atomics_extreme(struct graph *g, enum reduce_op op, struct node *positions,
                                    struct node *values, int64_t count)
{
    if (values->type != TYPE_F64)
        return integer_extreme(g, op, positions, values, count);
    /* Both ends of the integers are NaNs, so a NaN can always win. */
    struct node *ranks = node_select(
        g, node_binary(g, OP_EQ, values, values), flip_negatives(g, bitcast(g, values, TYPE_I64)),
        node_integer(g, TYPE_I64, op == REDUCE_MIN ? INT64_MIN : INT64_MAX));
    struct node *best = integer_extreme(g, op, positions, ranks, count);
    struct node *result = bitcast(g, flip_negatives(g, best), TYPE_F64);
    return node_select(g, node_binary(g, OP_EQ, result, result), result,
                       node_real(g, TYPE_F64, NAN));
}

/* x * 2^count, truncated and wrapped. A shift by a negative count gives 0. */
static struct node *shifted(struct graph *g, struct node *x, struct node *count)
{
    return node_binary(g, OP_OR, node_binary(g, OP_SHL, x, count),
                       node_binary(g, OP_SHR, x, node_unary(g, OP_NEG, count)));
}

/* Finite values are significand * 2^(field - BIAS - FRACTION_BITS). All but `is_negative` are i64.
 */
struct float_parts {
    struct node *is_negative, *field, *significand;
};

static struct float_parts parts_of(struct graph *g, struct node *values)
{
    struct node *bits = bitcast(g, values, TYPE_I64);
    struct node *magnitude = node_binary_int(g, OP_AND, bits, INT64_MAX);
    struct node *field =
        node_binary_int(g, OP_MAX, node_binary_int(g, OP_SHR, magnitude, FRACTION_BITS), 1);
    struct node *above =
        node_binary_int(g, OP_SHL, node_binary_int(g, OP_SUB, field, 1), FRACTION_BITS);
    return (struct float_parts){node_binary_int(g, OP_LT, bits, 0), field,
                                node_binary(g, OP_SUB, magnitude, above)};
}

/* The f64 sum of `digits` bits of each significand, taken after a shift by `shifts`. */
static struct node *sum_digits(struct graph *g, struct node *positions, struct float_parts parts,
                               struct node *shifts, int digits, int64_t count)
{
    struct node *terms = node_binary_int(g, OP_AND, shifted(g, parts.significand, shifts),
                                         (INT64_C(1) << digits) - 1);
    terms = node_select(g, parts.is_negative, node_unary(g, OP_NEG, terms), terms);
    return node_cast(g, node_aggregate(g, REDUCE_SUM, positions, terms, count), TYPE_F64);
}

static struct node *scaled(struct graph *g, struct node *x, int exponent)
{
    return node_binary(g, OP_MUL, x, node_real(g, TYPE_F64, ldexp(1, exponent)));
}

/* The sum of the infinities and NaNs alone, which f32 can hold. */
static struct node *sum_not_finite(struct graph *g, struct node *positions, struct node *values,
                                   struct float_parts parts, int64_t count)
{
    struct node *terms = node_select(g, node_binary_int(g, OP_EQ, parts.field, FIELD_OF_INFINITY),
                                     node_cast(g, values, TYPE_F32), node_integer(g, TYPE_F32, 0));
    return node_cast(g, node_aggregate(g, REDUCE_SUM, positions, terms, count), TYPE_F64);
}

struct node *narrow_atomics_sum(struct graph *g, struct node *positions, struct node *values,
                                int64_t count)
{
    /* As many as leave an i64 room for the sum of all the values. */
    int digits = __builtin_clzll((uint64_t)values->count | 1) - 1;
    struct float_parts parts = parts_of(g, values);
    struct node *top =
        node_aggregate(g, REDUCE_MAX, positions, node_cast(g, parts.field, TYPE_I32), count);
    top = node_cast(g, node_binary_int(g, OP_MAX, top, 1), TYPE_I64);

    struct node *shifts = node_binary(g, OP_SUB, parts.field, spread(g, top, positions));
    shifts = node_binary_int(g, OP_ADD, shifts, digits - 1 - FRACTION_BITS);
    struct node *high = sum_digits(g, positions, parts, shifts, digits, count);
    struct node *low =
        sum_digits(g, positions, parts, node_binary_int(g, OP_ADD, shifts, digits), digits, count);
    struct node *total =
        scaled(g, node_binary(g, OP_ADD, high, scaled(g, low, -digits)), 1 - digits);
    struct node *unit = bitcast(g, node_binary_int(g, OP_SHL, top, FRACTION_BITS), TYPE_F64);
    return node_select(g, node_binary_int(g, OP_EQ, top, FIELD_OF_INFINITY),
                       sum_not_finite(g, positions, values, parts, count),
                       node_binary(g, OP_MUL, total, unit));
}
