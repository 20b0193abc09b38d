/* Loads or stores a whole vector in one instruction.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. Requires
 * ALIGNED_VECTORS. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif
#ifndef ALIGNED_VECTORS
#error "define ALIGNED_VECTORS first"
#endif

#if ALIGNED_VECTORS
typedef T TYPED(in_memory);
#else
typedef T __attribute__((aligned(sizeof(ELEMENT)))) TYPED(in_memory);
#endif

INLINE T TYPED(read)(global const ELEMENT *from)
{
    return *(global const TYPED(in_memory) *)from;
}

/* TYPED(read) for memory that the kernel does not write. */
INLINE T TYPED(read_constant)(global const ELEMENT *from)
{
    return TYPED(read)(from);
}

INLINE void TYPED(write)(global ELEMENT *to, T value)
{
    *(global TYPED(in_memory) *)to = value;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
