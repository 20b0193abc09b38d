/* Reads a vector that may start anywhere, of which only the lanes up to `last` need exist.
 * `unchanging` says that the kernel does not write there.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. Requires
 * ALIGNED_VECTORS, and memory.cl or memory_nvidia.cl for the same T. */
#include "common/preamble.cl"
#include "common/shift_words.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif
#ifndef ALIGNED_VECTORS
#error "define ALIGNED_VECTORS first"
#endif

#if ALIGNED_VECTORS && T_BYTES >= 4 && T_BYTES <= 16
/* Reads the two aligned vectors that cover the wanted one, and shifts them. Neither read leaves the
 * buffer: each holds a lane that exists, and a buffer's size is a multiple of any vector's. */
INLINE T TYPED(read_shifted)(global const ELEMENT *from, int last, bool unchanging)
{
    const uint skip_bytes = (size_t)from % sizeof(T);
    global const ELEMENT *low = from - skip_bytes / sizeof(ELEMENT);
    global const ELEMENT *high =
        skip_bytes + last * sizeof(ELEMENT) < sizeof(T) ? low : low + WIDTH;
    const T first = unchanging ? TYPED(read_constant)(low) : TYPED(read)(low);
    const T second = unchanging ? TYPED(read_constant)(high) : TYPED(read)(high);
    const uint shift_bytes = skip_bytes & -(uint)sizeof(ELEMENT);
#if T_BYTES == 16
    return PASTE(as_, T)(shift_words((uint8)(as_uint4(first), as_uint4(second)), shift_bytes));
#elif T_BYTES == 8
    return PASTE(as_, T)(
        shift_words((uint8)(as_uint2(first), as_uint2(second), (uint4)0), shift_bytes).lo);
#else
    return PASTE(as_, T)(
        shift_words((uint8)(as_uint(first), as_uint(second), (uint2)0, (uint4)0), shift_bytes).x);
#endif
}
#else
INLINE T TYPED(read_shifted)(global const ELEMENT *from, int last, bool unchanging)
{
    if (!ALIGNED_VECTORS && last == WIDTH - 1)
        return TYPED(read)(from);
    T value;
    FOR_EACH (lane, WIDTH)
        LANE(ELEMENT, value, lane) = from[min(lane, last)];
    return value;
}
#endif

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
