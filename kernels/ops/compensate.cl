/* Kahan's summation. An infinite total loses nothing, where the formula would give NaN. */
INLINE T TYPED(add_compensated)(T total, T addend, T *lost)
{
    addend += *lost;
    const T sum = total + addend;
    const T error = addend - (sum - total);
    *lost = fabs(error) < (ELEMENT)INFINITY ? error : (T)0;
    return sum;
}
