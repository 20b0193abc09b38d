#include "tensor/decimal/cast.h"

#include "ops/scalar.h"

/* Up to here an f64 holds every integer. */
#define EXACT_IN_F64 (INT64_C(1) << 53)

static struct node *real_constant(struct graph *g, double value)
{
    return node_real(g, TYPE_F64, value);
}

static struct node *scaled(struct graph *g, struct node *real, double factor)
{
    return node_binary(g, OP_MUL, real, real_constant(g, factor));
}

/* Of wide digits that are not negative, with two roundings. */
static struct node *size_to_real(struct graph *g, struct digits size)
{
    struct node *high = node_cast(g, node_cast(g, size.high, TYPE_U64), TYPE_F64);
    return node_binary(g, OP_ADD, scaled(g, high, 0x1p64), node_cast(g, size.low, TYPE_F64));
}

/* Of whole f64s that are not negative, and are right if they are within `bound`. */
static struct digits size_of_real(struct graph *g, struct node *real, wide_uint bound)
{
    if (bound <= INT64_MAX)
        return (struct digits){node_cast(g, real, TYPE_I64), NULL, bound};
    struct node *high = node_unary(g, OP_FLOOR, scaled(g, real, 0x1p-64));
    struct node *low = node_binary(g, OP_SUB, real, scaled(g, high, 0x1p64));
    return (struct digits){node_cast(g, low, TYPE_U64),
                           node_cast(g, node_cast(g, high, TYPE_U64), TYPE_I64), bound};
}

static struct node *with_sign(struct graph *g, struct node *is_negative, struct node *size)
{
    return node_select(g, is_negative, node_unary(g, OP_NEG, size), size);
}

/* One division of two exact f64s rounds correctly. Where either is not exact, what its rounding
 * lost goes into a second quotient that corrects the first. */
struct node *digits_to_real(struct graph *g, struct digits digits, int scale)
{
    double unit = (double)power_of_ten(scale);
    double unit_error = (double)((wide_int)power_of_ten(scale) - (wide_int)unit);
    struct node *divisor = real_constant(g, unit);
    if (digits.bound <= EXACT_IN_F64 && unit_error == 0) {
        struct node *real = node_cast(g, digits.low, TYPE_F64);
        return scale ? node_binary(g, OP_DIV, real, divisor) : real;
    }
    struct digits size = digits_widen(g, digits_abs(g, digits));
    size.bound = power_of_ten(DECIMAL_MAX_DIGITS);
    struct node *head = size_to_real(g, size);
    struct digits lost = digits_add(g, size, digits_negate(g, size_of_real(g, head, size.bound)));
    struct node *tail =
        with_sign(g, digits_are_negative(g, lost), size_to_real(g, digits_abs(g, lost)));
    struct node *first = node_binary(g, OP_DIV, head, divisor);
    struct node *rest =
        node_map(g, OP_FMA, TYPE_F64, (struct node *[]){first, real_constant(g, -unit), head});
    rest = node_binary(g, OP_ADD, rest, node_binary(g, OP_SUB, tail, scaled(g, first, unit_error)));
    return with_sign(g, digits_are_negative(g, digits),
                     node_binary(g, OP_ADD, first, node_binary(g, OP_DIV, rest, divisor)));
}

static struct node *round_half_up(struct graph *g, struct node *real)
{
    struct node *below = node_unary(g, OP_FLOOR, real);
    struct node *is_up =
        node_binary(g, OP_LE, real_constant(g, 0.5), node_binary(g, OP_SUB, real, below));
    return node_binary(g, OP_ADD, below, node_cast(g, is_up, TYPE_F64));
}

/* `changed` gets where the decimal, cast back, is another float. */
static struct digits digits_of_reals(struct graph *g, struct node *reals, struct dtype dtype,
                                     struct node **changed)
{
    double unit = (double)power_of_ten(dtype.scale);
    wide_uint bound = power_of_ten(dtype.precision) / 2 * 3; /* leaves the edge to be checked */
    struct node *size = node_cast(g, node_unary(g, OP_ABS, reals), TYPE_F64);
    struct node *count = round_half_up(g, scaled(g, size, unit));
    struct node *is_exact = node_binary(g, OP_LT, count, real_constant(g, EXACT_IN_F64));
    struct node *back =
        node_cast(g, node_binary(g, OP_DIV, count, real_constant(g, unit)), reals->type);
    *changed = node_both(g, is_exact, node_binary(g, OP_NE, back, node_unary(g, OP_ABS, reals)));

    struct digits digits = size_of_real(g, count, bound);
    if (bound > EXACT_IN_F64 && dtype.scale > 0) { /* a large count has lost whole digits */
        struct node *whole =
            node_select(g, is_exact, real_constant(g, 0), node_unary(g, OP_FLOOR, size));
        struct node *part = round_half_up(g, scaled(g, node_binary(g, OP_SUB, size, whole), unit));
        digits = size_of_real(g, whole, bound / power_of_ten(dtype.scale));
        digits =
            digits_add(g, digits_shift_up(g, digits, dtype.scale), size_of_real(g, part, bound));
        digits = digits_within(g, digits, bound);
    }
    digits.overflow =
        node_unary(g, OP_NOT, node_binary(g, OP_LT, count, real_constant(g, (double)bound)));
    return digits_select(g, node_binary_int(g, OP_LT, reals, 0), digits_negate(g, digits), digits);
}

/* `changed` gets where places that were not zero are lost, if any can be. */
static struct digits rescale(struct graph *g, struct tensor x, struct dtype dtype, bool safe,
                             struct node **changed)
{
    struct digits digits = decimal_digits(g, x);
    int n_lost = x.dtype.scale - dtype.scale;
    if (n_lost <= 0)
        return digits_shift_up(g, digits, -n_lost);
    bool rounds = dtype.id == TYPE_DECIMAL && !safe;
    struct digits kept =
        digits_shift_down(g, digits, n_lost, rounds ? ROUND_HALF_AWAY : ROUND_TO_ZERO);
    if (safe)
        *changed = digits_compare(g, OP_NE, digits_shift_up(g, kept, n_lost), digits);
    return kept;
}

static struct node *check_unchanged(struct graph *g, struct tensor x, struct dtype dtype,
                                    struct node *value, struct node *changed)
{
    return decimal_check(
        g, x, value, changed,
        graph_printf(g,
                     "the cast from %s to %s would change the value; to allow that, write "
                     "cast(x, %s, safe=false), or in Python give astype safe=False",
                     dtype_name(x.dtype).text, dtype_name(dtype).text, dtype_name(dtype).text));
}

static struct node *to_plain(struct graph *g, struct tensor x, enum type type, bool safe)
{
    if (type_is_float(type))
        return node_cast(g, digits_to_real(g, decimal_digits(g, x), x.dtype.scale), type);
    if (type == TYPE_BOOL && !safe)
        return digits_compare(g, OP_NE, decimal_digits(g, x), digits_constant(g, 0));
    struct node *changed = NULL;
    struct digits whole = rescale(g, x, dtype_of(type), safe, &changed);
    struct node *value = check_unchanged(g, x, dtype_of(type), whole.low, changed);
    value = decimal_check(g, x, value,
                          digits_outside(g, whole, scalar_lowest(type).i, scalar_highest(type).u),
                          graph_printf(g, "the cast overflows %s", type_name(type)));
    return node_cast(g, value, type);
}

struct tensor decimal_cast(struct graph *g, struct tensor x, struct dtype dtype, bool safe)
{
    if (dtype.id != TYPE_DECIMAL)
        return (struct tensor){dtype, {to_plain(g, x, dtype.id, safe)}, x.valid, .keep = x.keep};
    struct node *changed = NULL;
    struct digits digits = type_is_float(x.dtype.id)
                               ? digits_of_reals(g, tensor_data(x), dtype, &changed)
                               : rescale(g, x, dtype, safe, &changed);
    if (safe)
        digits.low = check_unchanged(g, x, dtype, digits.low, changed);
    return decimal_make(g, x, dtype, digits, "the cast");
}
