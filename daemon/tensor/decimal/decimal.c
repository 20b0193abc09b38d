#include "tensor/decimal/decimal.h"

#include "tensor/axes.h"
#include "tensor/decimal/magnitude.h"
#include "tensor/filter.h"

static int precision_of(struct dtype dtype)
{
    static const int integer_digits[] = {
        [TYPE_BOOL] = 1, [TYPE_I8] = 3,  [TYPE_I16] = 5,  [TYPE_I32] = 10, [TYPE_I64] = 19,
        [TYPE_U8] = 3,   [TYPE_U16] = 5, [TYPE_U32] = 10, [TYPE_U64] = 20};
    return dtype.id == TYPE_DECIMAL ? dtype.precision : integer_digits[dtype.id];
}

static struct dtype capped(int precision, int scale)
{
    return dtype_decimal(MIN(precision, DECIMAL_MAX_DIGITS), scale);
}

static wide_int highest_digits(struct dtype dtype)
{
    return (wide_int)power_of_ten(dtype.precision) - 1;
}

struct dtype decimal_common_dtype(struct dtype a, struct dtype b)
{
    int scale = MAX(a.scale, b.scale);
    return capped(MAX(precision_of(a) - a.scale, precision_of(b) - b.scale) + scale, scale);
}

struct digits decimal_digits(struct graph *g, struct tensor x)
{
    if (x.dtype.id != TYPE_DECIMAL)
        return digits_of_integers(g, tensor_data(x));
    struct digits digits = {x.planes[0], x.planes[1], (wide_uint)highest_digits(x.dtype)};
    uint64_t magnitude = magnitude_find(g, x.planes[0]);
    return magnitude == MAGNITUDE_UNKNOWN ? digits : digits_within(g, digits, magnitude);
}

struct node *decimal_check(struct graph *g, struct tensor like, struct node *value,
                           struct node *bad, const char *message)
{
    if (!bad)
        return value;
    like.planes[0] = value;
    return node_check(g, value, node_both(g, bad, tensor_live(g, like)), E_VALUE, message);
}

struct tensor decimal_make(struct graph *g, struct tensor like, struct dtype dtype,
                           struct digits digits, const char *what)
{
    wide_int highest = highest_digits(dtype);
    struct node *bad = digits_outside(g, digits, -highest, highest);
    digits = digits_within(g, digits, (wide_uint)highest);
    if (bad)
        digits.low =
            decimal_check(g, like, digits.low, bad,
                          graph_printf(g, "%s overflows %s", what, dtype_name(dtype).text));
    if (dtype_plane_count(dtype) > 1)
        digits = digits_widen(g, digits);
    magnitude_note(g, digits.low, (uint64_t)MIN(digits.bound, MAGNITUDE_UNKNOWN));
    struct tensor made = {dtype, {digits.low, digits.high}, .keep = like.keep};
    made.valid = like.valid ? node_broadcast(g, like.valid, tensor_shape(made)) : NULL;
    return made;
}

/* With more places. One that no longer has 38 digits overflows, whatever is then added to it. */
static struct digits digits_at_scale(struct graph *g, struct tensor x, int scale)
{
    wide_int highest = highest_digits(capped(DECIMAL_MAX_DIGITS, 0));
    struct digits digits = digits_shift_up(g, decimal_digits(g, x), scale - x.dtype.scale);
    digits.overflow = digits_outside(g, digits, -highest, highest);
    return digits_within(g, digits, (wide_uint)highest);
}

/* An operand that overflows is further from zero than the other, which did not need more places. */
static struct digits comparable_digits(struct graph *g, struct tensor x, int scale)
{
    struct digits digits = digits_at_scale(g, x, scale);
    if (!digits.overflow)
        return digits;
    wide_int beyond = (wide_int)power_of_ten(DECIMAL_MAX_DIGITS);
    struct digits far = digits_select(g, digits_are_negative(g, decimal_digits(g, x)),
                                      digits_constant(g, -beyond), digits_constant(g, beyond));
    return digits_select(g, digits.overflow, far, digits);
}

static struct tensor compare(struct graph *g, enum op op, struct tensor like,
                             const struct tensor *x)
{
    int scale = like.dtype.scale;
    struct digits a = comparable_digits(g, x[0], scale), b = comparable_digits(g, x[1], scale);
    struct tensor result = tensor_of(digits_compare(g, op, a, b));
    result.valid = like.valid ? node_broadcast(g, like.valid, tensor_shape(result)) : NULL;
    result.keep = like.keep;
    return result;
}

static struct tensor multiply(struct graph *g, struct tensor like, const struct tensor *x)
{
    int scale = x[0].dtype.scale + x[1].dtype.scale;
    if (scale > DECIMAL_MAX_DIGITS)
        graph_fail(g, E_TYPE,
                   "the product of %s and %s would have %d places, and the most is %d; round one "
                   "of them, or convert it with cast(x, f64)",
                   dtype_name(x[0].dtype).text, dtype_name(x[1].dtype).text, scale,
                   DECIMAL_MAX_DIGITS);
    struct digits a = decimal_digits(g, x[0]), b = decimal_digits(g, x[1]);
    return decimal_make(g, like, capped(precision_of(x[0].dtype) + precision_of(x[1].dtype), scale),
                        digits_multiply(g, a, b), "the product");
}

/* Devices divide 64 bits at most. */
static struct tensor divide(struct graph *g, enum op op, struct tensor like, struct digits a,
                            struct digits b)
{
    struct node *too_long = node_either(g, digits_outside(g, a, -INT64_MAX, INT64_MAX),
                                        digits_outside(g, b, -INT64_MAX, INT64_MAX));
    a = digits_within(g, a, INT64_MAX);
    b = digits_within(g, b, INT64_MAX);
    struct node *result = node_binary(g, op, a.low, b.low);
    result = decimal_check(g, like, result, too_long,
                           "// and % take decimals of up to 18 digits, and this one has more");
    result = decimal_check(g, like, result, node_binary_int(g, OP_EQ, b.low, 0),
                           "decimal division by zero");
    struct dtype dtype = op == OP_MOD ? like.dtype : capped(like.dtype.precision, 0);
    return decimal_make(g, like, dtype,
                        (struct digits){result, .bound = op == OP_MOD ? b.bound : a.bound},
                        "the result");
}

struct tensor decimal_binary(struct graph *g, enum op op, struct tensor a, struct tensor b)
{
    struct tensor x[] = {a, b};
    struct tensor like = {decimal_common_dtype(a.dtype, b.dtype), .keep = tensors_align(g, x, 2)};
    like.valid = node_both(g, x[0].valid, x[1].valid);
    if (op >= OP_EQ && op <= OP_LE)
        return compare(g, op, like, x);
    if (op == OP_MUL)
        return multiply(g, like, x);
    int scale = like.dtype.scale;
    struct digits left = digits_at_scale(g, x[0], scale), right = digits_at_scale(g, x[1], scale);
    if (op == OP_FLOOR_DIV || op == OP_MOD)
        return divide(g, op, like, left, right);
    if (op == OP_MIN || op == OP_MAX) {
        struct node *is_less = digits_compare(g, OP_LT, left, right);
        struct node *is_left = op == OP_MIN ? is_less : node_unary(g, OP_NOT, is_less);
        return decimal_make(g, like, like.dtype, digits_select(g, is_left, left, right),
                            "an operand");
    }
    return decimal_make(g, like, capped(like.dtype.precision + 1, scale),
                        digits_add(g, left, op == OP_SUB ? digits_negate(g, right) : right),
                        op == OP_SUB ? "the difference" : "the sum");
}

struct tensor decimal_unary(struct graph *g, enum op op, struct tensor x)
{
    struct digits digits = decimal_digits(g, x);
    if (op != OP_SIGN)
        return decimal_make(g, x, x.dtype, (op == OP_NEG ? digits_negate : digits_abs)(g, digits),
                            "the result");
    struct node *is_nonzero = digits_compare(g, OP_NE, digits, digits_constant(g, 0));
    struct node *sign = node_select(g, digits_are_negative(g, digits), node_integer(g, TYPE_I8, -1),
                                    node_cast(g, is_nonzero, TYPE_I8));
    return (struct tensor){dtype_of(TYPE_I8), {sign}, x.valid, .keep = x.keep};
}

struct tensor decimal_round(struct graph *g, struct tensor x, int64_t places,
                            enum rounding rounding)
{
    int precision = x.dtype.precision, scale = x.dtype.scale;
    if (places >= scale)
        return x;
    struct digits digits = decimal_digits(g, x);
    if (places < scale - precision)
        digits = digits_multiply(g, digits, digits_constant(g, 0));
    else
        digits = digits_shift_up(g, digits_shift_down(g, digits, scale - (int)places, rounding),
                                 (int)MAX(-places, 0));
    return decimal_make(g, x, capped(precision + (scale == 0), (int)MAX(places, 0)), digits,
                        "the rounded value");
}

struct tensor decimal_measure(struct graph *g, struct tensor x, const char *what)
{
    wide_int highest = highest_digits(x.dtype);
    struct digits digits = {x.planes[0], x.planes[1], x.planes[1] ? (wide_uint)-1 : INT64_MAX};
    struct node *bad = digits_outside(g, digits, -highest, highest);
    digits = digits_abs(g, digits);
    struct node *size = node_cast(g, digits.low, TYPE_U64);
    if (digits.high)
        size = node_select(g, node_cast(g, digits.high, TYPE_BOOL), node_integer(g, TYPE_U64, -1),
                           size);
    size = decimal_check(
        g, x, size, bad,
        graph_printf(g, "%s has a value with more digits than %s", what, dtype_name(x.dtype).text));
    struct node *largest = node_reduce(g, REDUCE_MAX, size, x.valid, all_axes(tensor_rank(x)));
    union scalar magnitude = {.u = MAGNITUDE_UNKNOWN};
    graph_read(g, &largest, 1, &magnitude);
    magnitude_note(g, x.planes[0], magnitude.u);
    return x;
}
