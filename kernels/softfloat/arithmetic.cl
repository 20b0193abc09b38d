/* The f64 operations that IEEE 754 rounds correctly, in integers. Each gives the bits that a device
 * with f64 would, except for the sign and payload of a NaN. */
#ifndef SOFTFLOAT_ARITHMETIC_CL
#define SOFTFLOAT_ARITHMETIC_CL

#include "softfloat/parts.cl"

/* A quotient or root gets this many digits: the format's 53, and enough to round them by. */
#define SOFT_LONG_DIGITS 56

static inline softfloat softfloat_add(softfloat x, softfloat y)
{
    const bool in_order = softfloat_abs(x) >= softfloat_abs(y), subtracts = (x ^ y) >> 63;
    const softfloat large = in_order ? x : y, small = in_order ? y : x;
    if (softfloat_abs(large) >= SOFT_INFINITY)
        return (x ^ y) == SOFT_SIGN ? SOFT_NAN : large;
    const int exponent = softfloat_exponent(large), spare = 62 - SOFT_FRACTION_BITS;
    const ulong first = softfloat_significand(large) << spare;
    const ulong second =
        shift_sticky(softfloat_significand(small) << spare, exponent - softfloat_exponent(small));
    const ulong total = subtracts ? first - second : first + second;
    return softfloat_make(total ? large : x & y, total, exponent - spare);
}

INLINE softfloat softfloat_sub(softfloat x, softfloat y)
{
    return softfloat_add(x, y ^ SOFT_SIGN);
}

static inline softfloat softfloat_mul(softfloat x, softfloat y)
{
    const softfloat sign = (x ^ y) & SOFT_SIGN;
    const softfloat large = max(softfloat_abs(x), softfloat_abs(y));
    const softfloat small = min(softfloat_abs(x), softfloat_abs(y));
    if (large >= SOFT_INFINITY)
        return small == 0 ? SOFT_NAN : sign | large;
    if (small == 0)
        return sign;
    int x_exponent, y_exponent;
    const ulong a = softfloat_normalized(x, 63, &x_exponent);
    const ulong b = softfloat_normalized(y, 63, &y_exponent);
    return softfloat_make(sign, mul_hi(a, b) | (a * b != 0), x_exponent + y_exponent + 64);
}

static inline softfloat softfloat_div(softfloat x, softfloat y)
{
    const softfloat sign = (x ^ y) & SOFT_SIGN, above = softfloat_abs(x), below = softfloat_abs(y);
    const bool is_infinite = above == SOFT_INFINITY || below == 0;
    const bool is_zero = above == 0 || below == SOFT_INFINITY;
    if (max(above, below) > SOFT_INFINITY || (is_infinite && is_zero))
        return SOFT_NAN;
    if (is_infinite || is_zero)
        return is_zero ? sign : sign | SOFT_INFINITY;
    int x_exponent, y_exponent;
    ulong rest = softfloat_normalized(x, SOFT_FRACTION_BITS, &x_exponent), quotient = 0;
    const ulong divisor = softfloat_normalized(y, SOFT_FRACTION_BITS, &y_exponent);
    for (int digit = 0; digit <= SOFT_LONG_DIGITS; digit++) {
        const bool fits = rest >= divisor;
        quotient = quotient << 1 | fits;
        rest = (fits ? rest - divisor : rest) << 1;
    }
    return softfloat_make(sign, quotient | (rest != 0), x_exponent - y_exponent - SOFT_LONG_DIGITS);
}

/* Digit by digit, each from the next two bits of a significand whose exponent is even. */
static inline softfloat softfloat_sqrt(softfloat x)
{
    if (softfloat_abs(x) == 0 || x == SOFT_INFINITY)
        return x;
    if (x > SOFT_INFINITY)
        return SOFT_NAN;
    int exponent;
    ulong bits = softfloat_normalized(x, 62, &exponent), rest = 0, root = 0;
    bits <<= exponent & 1;
    for (int digit = 0; digit < SOFT_LONG_DIGITS; digit++, bits <<= 2) {
        const ulong trial = root << 2 | 1;
        rest = rest << 2 | bits >> 62;
        root = root << 1 | (rest >= trial);
        rest -= rest >= trial ? trial : 0;
    }
    return softfloat_make(0, root | (rest != 0), (exponent >> 1) + 32 - SOFT_LONG_DIGITS);
}

INLINE softfloat softfloat_trunc(softfloat x)
{
    if (softfloat_abs(x) < SOFT_ONE)
        return x & SOFT_SIGN;
    const int fraction_bits = max(-softfloat_exponent(x), 0);
    return x >> fraction_bits << fraction_bits;
}

INLINE softfloat softfloat_floor(softfloat x)
{
    const softfloat whole = softfloat_trunc(x);
    return whole != x && x >> 63 ? softfloat_sub(whole, SOFT_ONE) : whole;
}

INLINE softfloat softfloat_ceil(softfloat x)
{
    return softfloat_floor(x ^ SOFT_SIGN) ^ SOFT_SIGN;
}

/* Adding 2^52 leaves no digit for a fraction. */
INLINE softfloat softfloat_round(softfloat x)
{
    const softfloat large = (ulong)(SOFT_BIAS + SOFT_FRACTION_BITS) << SOFT_FRACTION_BITS;
    if (softfloat_abs(x) >= large)
        return x;
    return (x & SOFT_SIGN) | softfloat_sub(softfloat_add(softfloat_abs(x), large), large);
}

/* As in ops/compensate.cl. */
INLINE softfloat softfloat_add_compensated(softfloat total, softfloat addend, softfloat *lost)
{
    addend = softfloat_add(addend, *lost);
    const softfloat sum = softfloat_add(total, addend);
    const softfloat error = softfloat_sub(addend, softfloat_sub(sum, total));
    *lost = softfloat_abs(error) < SOFT_INFINITY ? error : 0;
    return sum;
}

#endif
