/* An optimization barrier for a base address. Without it the compiler adds up the address's terms
 * again, in 64 bits, for each element that is reached from it.
 *
 * Template parameters: T, the type of an element. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE global const T *TYPED(anchored)(global const T *address)
{
    __asm__("" : "+l"(address));
    return address;
}

#undef T
