#include "tensor/decimal/digits.h"

#include "ops/scalar.h"

enum {
    /* A remainder by ten to this power, with 32 more bits after it, fits 64 bits. */
    DIGITS_IN_LONG_DIVISION = 9,
    HALF_WORD_BITS = 32,
};

#define WIDE_MAX ((wide_uint)-1 >> 1)

struct node *node_either(struct graph *g, struct node *a, struct node *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return node_binary(g, OP_OR, a, b);
}

struct digits digits_within(struct graph *g, struct digits x, wide_uint bound)
{
    x.bound = MIN(x.bound, bound);
    if (x.bound > INT64_MAX)
        return x;
    return (struct digits){node_cast(g, x.low, TYPE_I64), NULL, x.bound, x.overflow};
}

struct digits digits_widen(struct graph *g, struct digits x)
{
    if (x.high)
        return x;
    return (struct digits){node_cast(g, x.low, TYPE_U64), node_binary_int(g, OP_SHR, x.low, 63),
                           x.bound, x.overflow};
}

struct digits digits_constant(struct graph *g, wide_int value)
{
    if (wide_abs(value) <= INT64_MAX)
        return (struct digits){node_integer(g, TYPE_I64, (int64_t)value), NULL, wide_abs(value)};
    return (struct digits){node_integer(g, TYPE_U64, (int64_t)value),
                           node_integer(g, TYPE_I64, (int64_t)(value >> 64)), wide_abs(value)};
}

struct digits digits_of_integers(struct graph *g, struct node *integers)
{
    enum type type = integers->type;
    wide_uint bound = (wide_uint)scalar_highest(type).u + type_is_signed(type);
    if (type == TYPE_U64)
        return (struct digits){
            integers, node_cast(g, node_binary(g, OP_XOR, integers, integers), TYPE_I64), bound};
    struct digits x = {node_cast(g, integers, TYPE_I64), NULL, bound};
    return bound > INT64_MAX ? digits_widen(g, x) : x;
}

struct digits digits_add(struct graph *g, struct digits a, struct digits b)
{
    struct digits sum = {.bound = a.bound + b.bound,
                         .overflow = node_either(g, a.overflow, b.overflow)};
    if (sum.bound > INT64_MAX) {
        a = digits_widen(g, a);
        b = digits_widen(g, b);
    }
    sum.low = node_binary(g, OP_ADD, a.low, b.low);
    if (!a.high)
        return sum;
    struct node *carry = node_cast(g, node_binary(g, OP_LT, sum.low, a.low), TYPE_I64);
    sum.high = node_binary(g, OP_ADD, node_binary(g, OP_ADD, a.high, b.high), carry);
    return sum;
}

struct digits digits_negate(struct graph *g, struct digits x)
{
    if (x.high) {
        struct node *borrow = node_cast(g, node_cast(g, x.low, TYPE_BOOL), TYPE_I64);
        x.high = node_unary(g, OP_NEG, node_binary(g, OP_ADD, x.high, borrow));
    }
    x.low = node_unary(g, OP_NEG, x.low);
    return x;
}

struct node *digits_are_negative(struct graph *g, struct digits x)
{
    return node_binary_int(g, OP_LT, x.high ? x.high : x.low, 0);
}

struct digits digits_select(struct graph *g, struct node *condition, struct digits a,
                            struct digits b)
{
    if (a.high || b.high) {
        a = digits_widen(g, a);
        b = digits_widen(g, b);
    }
    return (struct digits){node_select(g, condition, a.low, b.low),
                           a.high ? node_select(g, condition, a.high, b.high) : NULL,
                           MAX(a.bound, b.bound), node_either(g, a.overflow, b.overflow)};
}

struct digits digits_abs(struct graph *g, struct digits x)
{
    if (x.high)
        return digits_select(g, digits_are_negative(g, x), digits_negate(g, x), x);
    x.low = node_unary(g, OP_ABS, x.low);
    return x;
}

struct node *digits_compare(struct graph *g, enum op op, struct digits a, struct digits b)
{
    if (!a.high && !b.high)
        return node_binary(g, op, a.low, b.low);
    a = digits_widen(g, a);
    b = digits_widen(g, b);
    return node_select(g, node_binary(g, OP_EQ, a.high, b.high), node_binary(g, op, a.low, b.low),
                       node_binary(g, op, a.high, b.high));
}

struct node *digits_outside(struct graph *g, struct digits x, wide_int lowest, wide_int highest)
{
    struct node *outside = x.overflow;
    if (x.bound > (wide_uint)highest)
        outside = node_either(g, outside, digits_compare(g, OP_LT, digits_constant(g, highest), x));
    if (x.bound > wide_abs(lowest))
        outside = node_either(g, outside, digits_compare(g, OP_LT, x, digits_constant(g, lowest)));
    return outside;
}

static struct node *rough_size(struct graph *g, struct digits x)
{
    x = digits_abs(g, x);
    struct node *low = node_cast(g, x.low, TYPE_F32);
    if (!x.high)
        return low;
    struct node *high = node_cast(g, x.high, TYPE_F32);
    return node_binary(g, OP_ADD, node_binary(g, OP_MUL, high, node_real(g, TYPE_F32, 0x1p64)),
                       low);
}

/* A limit halfway from 10^38 to 2^127 leaves room for an f32's errors on both sides. */
static struct node *product_overflows(struct graph *g, struct digits a, struct digits b)
{
    struct node *size = node_binary(g, OP_MUL, rough_size(g, a), rough_size(g, b));
    return node_binary(g, OP_LT, node_real(g, TYPE_F32, 1.35e38), size);
}

struct digits digits_multiply(struct graph *g, struct digits a, struct digits b)
{
    struct digits product = {.overflow = node_either(g, a.overflow, b.overflow)};
    if (__builtin_mul_overflow(a.bound, b.bound, &product.bound) || product.bound > WIDE_MAX) {
        product.bound = WIDE_MAX;
        product.overflow = node_either(g, product.overflow, product_overflows(g, a, b));
    }
    if (product.bound <= INT64_MAX) {
        product.low =
            node_binary(g, OP_MUL, node_cast(g, a.low, TYPE_I64), node_cast(g, b.low, TYPE_I64));
        return product;
    }
    a = digits_widen(g, a);
    b = digits_widen(g, b);
    struct node *cross =
        node_binary(g, OP_ADD, node_binary(g, OP_MUL, a.high, node_cast(g, b.low, TYPE_I64)),
                    node_binary(g, OP_MUL, b.high, node_cast(g, a.low, TYPE_I64)));
    struct node *carry = node_cast(g, node_binary(g, OP_MUL_HIGH, a.low, b.low), TYPE_I64);
    product.low = node_binary(g, OP_MUL, a.low, b.low);
    product.high = node_binary(g, OP_ADD, cross, carry);
    return product;
}

struct digits digits_shift_up(struct graph *g, struct digits x, int count)
{
    if (count == 0)
        return x;
    wide_int unit = (wide_int)power_of_ten(count);
    if (!x.high && !x.overflow && x.low->kind == NODE_SCALAR && unit <= INT64_MAX)
        return digits_constant(g, node_scalar_value(g, x.low).i * unit);
    return digits_multiply(g, x, digits_constant(g, unit));
}

/* One u64 of a long division, a half at a time. `rest` is what the words above it left. */
static struct node *divide_word(struct graph *g, struct node *word, struct node *divisor,
                                struct node **rest)
{
    struct node *shift = node_integer(g, TYPE_U64, HALF_WORD_BITS);
    struct node *halves[] = {node_binary(g, OP_SHR, word, shift),
                             node_binary_int(g, OP_AND, word, UINT32_MAX)};
    for (int i = 0; i < 2; i++) {
        struct node *part = halves[i];
        if (*rest)
            part = node_binary(g, OP_OR, node_binary(g, OP_SHL, *rest, shift), part);
        halves[i] = node_binary(g, OP_QUOTIENT, part, divisor);
        *rest = node_binary(g, OP_SUB, part, node_binary(g, OP_MUL, halves[i], divisor));
    }
    return node_binary(g, OP_OR, node_binary(g, OP_SHL, halves[0], shift), halves[1]);
}

/* Reads all 128 bits as unsigned. */
static struct digits drop_digits(struct graph *g, struct digits x, int count)
{
    while (count > 0) {
        int dropped = MIN(count, x.high ? DIGITS_IN_LONG_DIVISION : DECIMAL_DIGITS_IN_ONE_PLANE);
        int64_t unit = (int64_t)power_of_ten(dropped);
        struct node *divisor = node_integer(g, TYPE_U64, unit), *rest = NULL;
        if (x.high) {
            x.high = divide_word(g, node_cast(g, x.high, TYPE_U64), divisor, &rest);
            x.high = node_cast(g, x.high, TYPE_I64);
            x.low = divide_word(g, x.low, divisor, &rest);
        } else {
            x.low = node_binary(g, OP_QUOTIENT, node_cast(g, x.low, TYPE_U64), divisor);
        }
        x = digits_within(g, x, x.bound / (wide_uint)unit);
        count -= dropped;
    }
    return x;
}

struct digits digits_shift_down(struct graph *g, struct digits x, int count, enum rounding rounding)
{
    if (count == 0)
        return x;
    wide_int unit = (wide_int)power_of_ten(count);
    struct node *is_negative = digits_are_negative(g, x);
    struct digits size = digits_abs(g, x);
    if (rounding == ROUND_HALF_AWAY) {
        size = digits_add(g, size, digits_constant(g, unit / 2));
    } else if (rounding != ROUND_TO_ZERO) {
        struct digits raised = digits_add(g, size, digits_constant(g, unit - 1));
        size = rounding == ROUND_DOWN ? digits_select(g, is_negative, raised, size)
                                      : digits_select(g, is_negative, size, raised);
    }
    size = drop_digits(g, size, count);
    return digits_select(g, is_negative, digits_negate(g, size), size);
}
