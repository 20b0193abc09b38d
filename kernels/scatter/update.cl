/* Reduces a value into an element of memory in the address space T, which other items may be
 * updating too. ATOMIC is the built-in for an integer VALUE; BITS is the integer as wide as a float
 * one. */
INLINE void TYPED(update)(volatile T VALUE *element, VALUE value)
{
#if defined(ATOMIC)
    ATOMIC(element, value);
#elif defined(BITS)
    /* The first guess is not read from memory, which would be a race. */
    BITS guess, found = 0;
    do {
        guess = found;
        found = COMPARE_EXCHANGE((volatile T BITS *)element, guess,
                                 PASTE(as_, BITS)(PASTE(as_, VALUE)(guess) + value));
    } while (found != guess);
#else
    *element = value;
#endif
}
