/* f64 for a device that has none: a softfloat is the 64 bits of an IEEE 754 number, in an integer.
 * This file takes one apart and puts one together. A finite number is significand * 2^exponent. */
#ifndef SOFTFLOAT_PARTS_CL
#define SOFTFLOAT_PARTS_CL

#include "common/preamble.cl"

typedef ulong softfloat;
typedef ulong2 softfloat2;
typedef ulong4 softfloat4;
typedef ulong8 softfloat8;
typedef ulong16 softfloat16;

/* Generated code applies these to a softfloat or to its bits, and never to another number. */
#define as_softfloat as_ulong
#define as_softfloat2 as_ulong2
#define as_softfloat4 as_ulong4
#define as_softfloat8 as_ulong8
#define as_softfloat16 as_ulong16
#define convert_softfloat as_ulong
#define convert_softfloat2 as_ulong2
#define convert_softfloat4 as_ulong4
#define convert_softfloat8 as_ulong8
#define convert_softfloat16 as_ulong16

#define SOFT_SIGN 0x8000000000000000UL
#define SOFT_INFINITY 0x7ff0000000000000UL
#define SOFT_NAN 0x7ff8000000000000UL
#define SOFT_ONE 0x3ff0000000000000UL
#define SOFT_FRACTION_BITS 52
#define SOFT_BIAS 1023

INLINE softfloat softfloat_abs(softfloat x)
{
    return x & ~SOFT_SIGN;
}

INLINE bool softfloat_is_nan(softfloat x)
{
    return softfloat_abs(x) > SOFT_INFINITY;
}

INLINE int softfloat_exponent(softfloat x)
{
    return max((int)(softfloat_abs(x) >> SOFT_FRACTION_BITS), 1) - SOFT_BIAS - SOFT_FRACTION_BITS;
}

INLINE ulong softfloat_significand(softfloat x)
{
    const ulong leading = 1UL << SOFT_FRACTION_BITS;
    return (x & (leading - 1)) | (x & SOFT_INFINITY ? leading : 0);
}

/* The significand of a number that is not zero, moved so that its leading one is bit `top`. */
INLINE ulong softfloat_normalized(softfloat x, int top, int *exponent)
{
    const ulong significand = softfloat_significand(x);
    const int shift = (int)clz(significand) - (63 - top);
    *exponent = softfloat_exponent(x) - shift;
    return significand << shift;
}

/* Sets the last bit, the sticky one, if any bit that is shifted out was set. */
INLINE ulong shift_sticky(ulong bits, int count)
{
    const ulong kept = count < 64 ? bits >> count : 0;
    return kept | (kept << count != bits);
}

/* The bits, less the sign, of the nearest number of an IEEE format; a tie goes to the even one. A
 * significand with a sticky bit has at least two more digits than the format. */
INLINE ulong round_to_format(ulong significand, int exponent, int fraction_bits, int bias)
{
    if (significand == 0)
        return 0;
    const int zeros = (int)clz(significand), field = exponent - zeros + 63 + bias;
    if (field > 2 * bias)
        return (ulong)(2 * bias + 1) << fraction_bits;
    const ulong digits = shift_sticky(significand << zeros, max(1 - field, 0));
    const ulong kept = digits >> (63 - fraction_bits), rest = digits << (fraction_bits + 1);
    const ulong halfway = 1UL << 63;
    /* The leading one adds 1 to the exponent's field, as does a carry out of the fraction. */
    return ((ulong)max(field - 1, 0) << fraction_bits) + kept + ((rest | (kept & 1)) > halfway);
}

/* Takes the sign from the top bit of `sign`. */
INLINE softfloat softfloat_make(ulong sign, ulong significand, int exponent)
{
    return (sign & SOFT_SIGN) |
           round_to_format(significand, exponent, SOFT_FRACTION_BITS, SOFT_BIAS);
}

#endif
