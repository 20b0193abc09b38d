/* Reduces a value into an element that other items may be updating too.
 *
 * Template parameters: T, the address space. Requires join, VALUE, REPLACES, SUMS_FLOATS and
 * ADDS_HALVES as in scatter.cl. Unless REPLACES, it requires ATOMIC: the built-in that does the
 * reduction or, with SUMS_FLOATS, the compare-and-exchange for BITS, the unsigned integer as wide
 * as VALUE. */
#include "common/add_halves.cl"
#include "generated.h"

#ifndef T
#error "define T first"
#endif
#if (!REPLACES && !defined(ATOMIC)) || (SUMS_FLOATS && !defined(BITS))
#error "define ATOMIC and, to sum floats, BITS first"
#endif

INLINE void TYPED(update)(volatile T VALUE *element, VALUE value)
{
#if REPLACES
    *element = value;
#elif ADDS_HALVES
    ADD_HALVES(T, element, value);
#elif SUMS_FLOATS
    /* The first guess is not read from memory, which would be a race. */
    BITS guess, found = 0;
    do {
        guess = found;
        found = ATOMIC((volatile T BITS *)element, guess,
                       PASTE(as_, BITS)(join(PASTE(as_, VALUE)(guess), value)));
    } while (found != guess);
#else
    ATOMIC(element, value);
#endif
}

#undef T
