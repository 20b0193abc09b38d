/* The order of softfloats, as ops/op.h defines it for f64. */
#ifndef SOFTFLOAT_COMPARE_CL
#define SOFTFLOAT_COMPARE_CL

#include "softfloat/parts.cl"

/* An integer that ascends as the number does, and is 0 for both zeros. */
INLINE long softfloat_rank(softfloat x, long rank_of_nan)
{
    const long magnitude = softfloat_abs(x);
    return softfloat_is_nan(x) ? rank_of_nan : x >> 63 ? -magnitude : magnitude;
}

INLINE bool softfloat_lt(softfloat x, softfloat y)
{
    return softfloat_rank(x, LONG_MAX) < softfloat_rank(y, LONG_MIN);
}

INLINE bool softfloat_le(softfloat x, softfloat y)
{
    return softfloat_rank(x, LONG_MAX) <= softfloat_rank(y, LONG_MIN);
}

INLINE bool softfloat_eq(softfloat x, softfloat y)
{
    return softfloat_rank(x, LONG_MAX) == softfloat_rank(y, LONG_MIN);
}

/* Merging the bits of operands of equal rank picks between the zeros, and leaves a NaN a NaN. */
INLINE softfloat softfloat_min(softfloat x, softfloat y)
{
    const long a = softfloat_rank(x, LONG_MIN), b = softfloat_rank(y, LONG_MIN);
    return a < b ? x : b < a ? y : x | y;
}

INLINE softfloat softfloat_max(softfloat x, softfloat y)
{
    return softfloat_min(x ^ SOFT_SIGN, y ^ SOFT_SIGN) ^ SOFT_SIGN;
}

INLINE softfloat softfloat_sign(softfloat x)
{
    return softfloat_is_nan(x) ? x : softfloat_abs(x) ? (x & SOFT_SIGN) | SOFT_ONE : 0;
}

#endif
