/* Truncates to a float and sets the last bit if anything was lost. Rounding that to fewer digits
 * gives what rounding the double would (Boldo and Melquiond, "When double rounding is odd").
 *
 * Template parameters: T, which is double. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE float TYPED(to_odd_float)(T value)
{
    const float nearest = (float)value;
    if (nearest == value || isnan(value))
        return nearest;
    return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(value))) | 1);
}

#undef T
