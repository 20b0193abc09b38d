/* Converts between float and the bits of an f16. These built-ins need no half arithmetic.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(from_f16)(VEC(ushort) bits)
{
    return VEC(vload_half)(0, (const half *)&bits);
}

INLINE VEC(ushort) TYPED(to_f16)(T value)
{
    VEC(ushort) bits;
    PASTE(VEC(vstore_half), _rte)(value, 0, (half *)&bits);
    return bits;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
