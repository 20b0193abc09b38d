/* Casts to and from softfloats, as ops/op.h defines them for f64. They use no float arithmetic, so
 * a device that flushes subnormal numbers does not change them. */
#ifndef SOFTFLOAT_CONVERT_CL
#define SOFTFLOAT_CONVERT_CL

#include "softfloat/parts.cl"

#define FLOAT_FRACTION_BITS 23
#define FLOAT_BIAS 127
#define FLOAT_INFINITY_BITS 0x7f800000U
#define FLOAT_NAN_BITS 0x7fc00000U

INLINE softfloat softfloat_from_ulong(ulong x)
{
    return softfloat_make(0, x, 0);
}

INLINE softfloat softfloat_from_long(long x)
{
    return softfloat_make(x, x < 0 ? -(ulong)x : (ulong)x, 0);
}

INLINE softfloat softfloat_from_float(float x)
{
    const uint bits = as_uint(x), leading = 1U << FLOAT_FRACTION_BITS;
    const uint field = bits & FLOAT_INFINITY_BITS, fraction = bits & (leading - 1);
    const ulong sign = (ulong)(bits >> 31) << 63;
    if (field == FLOAT_INFINITY_BITS)
        return sign | (fraction ? SOFT_NAN : SOFT_INFINITY);
    const int exponent = max((int)(field >> FLOAT_FRACTION_BITS), 1) - FLOAT_BIAS;
    return softfloat_make(sign, fraction | (field ? leading : 0), exponent - FLOAT_FRACTION_BITS);
}

INLINE float softfloat_to_float(softfloat x)
{
    const uint magnitude = round_to_format(softfloat_significand(x), softfloat_exponent(x),
                                           FLOAT_FRACTION_BITS, FLOAT_BIAS);
    return as_float((uint)(x >> 63) << 31 | (softfloat_is_nan(x) ? FLOAT_NAN_BITS : magnitude));
}

/* Rounds to odd, on the way to a float with fewer digits: ops/double_to_odd.cl says why. */
INLINE float softfloat_to_odd_float(softfloat x)
{
    const float nearest = softfloat_to_float(x);
    const softfloat back = softfloat_from_float(nearest);
    if (back == x || softfloat_is_nan(x))
        return nearest;
    return as_float((as_uint(nearest) - (softfloat_abs(back) > softfloat_abs(x))) | 1);
}

INLINE ulong softfloat_to_ulong(softfloat x)
{
    const int exponent = softfloat_exponent(x);
    if (x < SOFT_ONE || x > SOFT_INFINITY) /* below 1, negative or NaN */
        return 0;
    if (exponent > 63 - SOFT_FRACTION_BITS)
        return ULONG_MAX;
    return softfloat_significand(x) << max(exponent, 0) >> max(-exponent, 0);
}

INLINE long softfloat_to_long(softfloat x)
{
    const ulong magnitude = softfloat_to_ulong(softfloat_abs(x));
    return as_long(x >> 63 ? -min(magnitude, 1UL << 63) : min(magnitude, (ulong)LONG_MAX));
}

#endif
