/* Keys as codes: unsigned numbers that ascend in the order wanted. Kernels move a key's own bits
 * and work out its code when they need it, so -0.0 and a NaN's payload come through unchanged.
 *
 * The generator gives `key`, the unsigned types RAW (of a key's size) and CODE, KEY_SIGNED, and for
 * floats INFINITY_BITS. `flip` is all ones for a descending order, and else 0. */

typedef RAW raw_t;
typedef CODE code_t;

#define SIGN_BIT ((code_t)1 << (8 * sizeof(raw_t) - 1))

INLINE point point_at(const step_t *s, index_t row, index_t position)
{
    return unravel(s, unravel(s, ORIGIN, row, 0, ROW_RANK, -1), position, ROW_RANK, RANK, -1);
}

INLINE raw_t key_at(const step_t *s, index_t row, index_t position)
{
    return PASTE(as_, RAW)(key(s, point_at(s, row, position)));
}

INLINE bool key_is_nan(raw_t raw)
{
#ifdef INFINITY_BITS
    return (raw & (SIGN_BIT - 1)) > INFINITY_BITS;
#else
    return false;
#endif
}

INLINE code_t code_of(raw_t raw, code_t flip)
{
#ifdef INFINITY_BITS
    /* Negative values count down from just below zero's code. That leaves the low bits of round
     * numbers all zero, whatever their signs, so a sort can skip those. */
    const code_t size = raw & (SIGN_BIT - 1);
    const code_t code = raw & SIGN_BIT ? SIGN_BIT - size : SIGN_BIT + size;
    return (key_is_nan(raw) ? (raw_t)-1 : code) ^ flip;
#else
    return raw ^ (KEY_SIGNED ? SIGN_BIT : 0) ^ flip;
#endif
}
