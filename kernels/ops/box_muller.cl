/* Standard normals from random bits, by the Box-Muller transform: each even lane gives a radius and
 * the next lane an angle. The radius's uniform number is in (0, 1], so its logarithm is finite.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

#if T_BYTES / WIDTH == 4
typedef VEC(uint) TYPED(normal_bits);
#else
typedef VEC(ulong) TYPED(normal_bits);
#endif

INLINE T TYPED(box_muller)(TYPED(normal_bits) bits)
{
    const int digits = sizeof(ELEMENT) == 4 ? 24 : 53;
    const ELEMENT unit = (ELEMENT)1 / (1L << digits);
    const T top = PASTE(convert_, T)(bits >> (8 * (int)sizeof(ELEMENT) - digits));
    const T half_turns = top * (2 * unit);
    T normals;
    normals.even = sqrt(-2 * log((top.even + 1) * unit));
    normals.odd = normals.even * sinpi(half_turns.odd);
    normals.even *= cospi(half_turns.odd);
    return normals;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
