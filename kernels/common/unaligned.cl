/* Reads a vector that is seldom off its boundary, but may be.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. Requires
 * ALIGNED_VECTORS, and memory.cl or memory_nvidia.cl for the same T. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(read_unaligned)(global const ELEMENT *from)
{
    if (!ALIGNED_VECTORS || (size_t)from % sizeof(T) == 0)
        return TYPED(read)(from);
    T value;
    FOR_EACH (lane, WIDTH)
        LANE(ELEMENT, value, lane) = from[lane];
    return value;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
