/* Converts an integer to a float, rounding to odd, for the reason that double_to_odd.cl gives.
 *
 * Template parameters: T, an integer. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE float TYPED(to_odd_float)(T value)
{
    const ulong magnitude = value < 0 ? -(ulong)value : (ulong)value;
    const ulong lost = (1UL << max(64 - FLT_MANT_DIG - (int)clz(magnitude), 0)) - 1;
    const float odd = magnitude & lost ? (magnitude & ~lost) | (lost + 1) : magnitude;
    return value < 0 ? -odd : odd;
}

#undef T
