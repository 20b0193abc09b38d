/* Normalizes bools four at a time: each byte that is not 0 becomes 1.
 *
 * Template parameters: T, uint or a vector of it. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(truths)(T bytes)
{
    return (((bytes & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bytes) >> 7 & 0x01010101U;
}

#undef T
