/* Integer power by repeated squaring, in a type that wraps.
 *
 * Template parameters: T, an integer. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(pow)(T base, T exponent)
{
    ulong result = exponent >= 0;
    for (ulong square = base; exponent > 0; exponent >>= 1, square *= square)
        if (exponent & 1)
            result *= square;
    return result;
}

#undef T
