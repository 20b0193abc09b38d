/* common/memory.cl for an aligned vector of 16 bytes. Left to itself the compiler moves one in
 * pieces if it has more than four elements, or if its lanes are used one by one. */

INLINE T TYPED(read)(global const ELEMENT *from)
{
    return *(global const T *)from;
}

INLINE T TYPED(read_constant)(global const ELEMENT *from)
{
    uint x, y, z, w;
    __asm__("ld.global.nc.v4.u32 {%0, %1, %2, %3}, [%4];"
            : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
            : "l"((ulong)from));
    return PASTE(as_, T)((uint4)(x, y, z, w));
}

INLINE void TYPED(write)(global ELEMENT *to, T value)
{
    const uint4 words = as_uint4(value);
    __asm__ volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                     :
                     : "l"((ulong)to), "r"(words.x), "r"(words.y), "r"(words.z), "r"(words.w)
                     : "memory");
}
