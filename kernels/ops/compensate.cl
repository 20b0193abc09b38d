/* Kahan's summation. An infinite total loses nothing, where the formula would give NaN.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(add_compensated)(T total, T addend, T *lost)
{
    addend += *lost;
    const T sum = total + addend;
    const T error = addend - (sum - total);
    *lost = fabs(error) < (ELEMENT)INFINITY ? error : (T)0;
    return sum;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
