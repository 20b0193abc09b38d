/* // and % on signed integers. Dividing by 0, or the lowest value by -1, would trap on a CPU.
 *
 * Template parameters: T, int or long. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(floor_div)(T a, T b)
{
    if (b == 0 || b == -1)
        return -(PASTE(u, T))a & b;
    return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

INLINE T TYPED(mod)(T a, T b)
{
    if (b == 0 || b == -1)
        return 0;
    const T rest = a % b;
    return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

#undef T
