/* NumPy's // and % on floats.
 *
 * Template parameters: T, float or double. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(mod)(T a, T b)
{
    const T rest = fmod(a, b);
    if (rest == 0)
        return copysign((T)0, b);
    return (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Goes by the exact remainder, since floor(a / b) is one too many where the quotient rounds up to a
 * whole number. */
INLINE T TYPED(floor_div)(T a, T b)
{
    if (b == 0)
        return a / b;
    const T rest = fmod(a, b);
    T quotient = (a - rest) / b;
    if (rest != 0 && (rest < 0) != (b < 0))
        quotient -= 1;
    if (quotient == 0)
        return copysign((T)0, a / b);
    const T whole = floor(quotient);
    return quotient - whole > 0.5f ? whole + 1 : whole;
}

#undef T
