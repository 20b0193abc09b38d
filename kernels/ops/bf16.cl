/* Converts between float and the bits of a bf16, which are the upper half of a float's.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(from_bf16)(VEC(ushort) bits)
{
    return VEC(as_float)(VEC(convert_uint)(bits) << 16);
}

INLINE VEC(ushort) TYPED(to_bf16)(T value)
{
    const VEC(uint) bits = VEC(as_uint)(value);
    const VEC(uint) nearest_even = bits + 0x7fffU + (bits >> 16 & 1U);
    return VEC(convert_ushort)((value == value ? nearest_even : bits | 0x400000U) >> 16);
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
