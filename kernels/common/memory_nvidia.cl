/* common/memory.cl for an aligned vector of 4, 8 or 16 bytes. Left to itself the compiler moves
 * one in pieces if it has more than four elements, or if its lanes are used one by one.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(read)(global const ELEMENT *from)
{
    return *(global const T *)from;
}

INLINE T TYPED(read_constant)(global const ELEMENT *from)
{
    uint x, y, z, w;
#if T_BYTES == 16
    __asm__("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
            : "l"((ulong)from));
    return PASTE(as_, T)((uint4)(x, y, z, w));
#elif T_BYTES == 8
    __asm__("ld.global.nc.v2.u32 {%0, %1}, [%2];" : "=r"(x), "=r"(y) : "l"((ulong)from));
    return PASTE(as_, T)((uint2)(x, y));
#else
    __asm__("ld.global.nc.u32 %0, [%1];" : "=r"(x) : "l"((ulong)from));
    return PASTE(as_, T)(x);
#endif
}

INLINE void TYPED(write)(global ELEMENT *to, T value)
{
#if T_BYTES == 16
    const uint4 words = as_uint4(value);
    __asm__ volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"((ulong)to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
                     : "memory");
#elif T_BYTES == 8
    const uint2 words = as_uint2(value);
    __asm__ volatile("st.global.v2.u32 [%0], {%1, %2};"
                     :
                     : "l"((ulong)to), "r"(words.x), "r"(words.y)
                     : "memory");
#else
    __asm__ volatile("st.global.u32 [%0], %1;" : : "l"((ulong)to), "r"(as_uint(value)) : "memory");
#endif
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
