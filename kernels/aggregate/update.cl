/* Reduces a value into an element in the address space T, which other items may be updating too.
 * OF(name) is that name for this output, and BITS the unsigned integer as wide as its VALUE. ATOMIC
 * is the built-in that does the job, if any; NATIVE_SUM asks for aggregate/add_double_nvidia.cl. */
INLINE void OF(TYPED(update))(T VALUE *element, VALUE value)
{
#if defined(ATOMIC)
    ATOMIC(element, value);
#elif defined(NATIVE_SUM)
    TYPED(add_double)(element, value);
#else
    BITS guess, found = PEEK((T BITS *)element, COMPARE_EXCHANGE);
    do {
        guess = found;
        const BITS joined = PASTE(as_, BITS)(OF(join)(PASTE(as_, VALUE)(guess), value));
        found = COMPARE_EXCHANGE((T BITS *)element, guess, joined);
    } while (found != guess);
#endif
}
