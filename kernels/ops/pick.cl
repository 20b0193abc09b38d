/* Random values are drawn in pairs. This picks the one that belongs to a position.
 *
 * Template parameters: T, the type of a value. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(pick)(PASTE(T, 2) pair, ulong position)
{
    return position & 1 ? pair.y : pair.x;
}

#undef T
