/* A key's code is an unsigned number that ascends in the order wanted. Kernels move a key's raw
 * bits and work out its code when they need it, so -0.0 and a NaN's payload come through unchanged.
 * `flip` is all ones for a descending order, and else 0.
 *
 * Requires from "generated.h":
 *   load_key(s, p)   evaluates the key at a point
 *   RAW              the unsigned type of a key's size
 *   CODE             the type of a code: uint, or ulong for keys of 8 bytes
 *   KEY_SIGNED       whether an integer key is signed
 *   KEY_IS_FLOAT     whether a key is a float; if so, INFINITY_BITS is the bits of its infinity */
#ifndef ORDER_KEYS_CL
#define ORDER_KEYS_CL

#include "generated.h"

#if !defined(RAW) || !defined(CODE) || !defined(KEY_SIGNED) || !defined(KEY_IS_FLOAT)
#error "define RAW, CODE, KEY_SIGNED and KEY_IS_FLOAT first"
#endif
#if KEY_IS_FLOAT && !defined(INFINITY_BITS)
#error "define INFINITY_BITS first"
#endif

typedef RAW raw_t;
typedef CODE code_t;

#define SIGN_BIT ((code_t)1 << (8 * sizeof(raw_t) - 1))

INLINE point point_at(const step_t *s, index_t row, index_t position)
{
    return unravel(s, unravel(s, ORIGIN, row, 0, ROW_RANK, -1), position, ROW_RANK, RANK, -1);
}

INLINE raw_t key_at(const step_t *s, index_t row, index_t position)
{
    return PASTE(as_, RAW)(load_key(s, point_at(s, row, position)));
}

INLINE bool key_is_nan(raw_t raw)
{
#if KEY_IS_FLOAT
    return (raw & (SIGN_BIT - 1)) > INFINITY_BITS;
#else
    return false;
#endif
}

INLINE code_t code_of(raw_t raw, code_t flip)
{
#if KEY_IS_FLOAT
    /* Negative values count down from just below zero's code. That leaves the low bits of round
     * numbers all zero, whatever their signs, so a sort can skip those. */
    const code_t magnitude = raw & (SIGN_BIT - 1);
    const code_t code = raw & SIGN_BIT ? SIGN_BIT - magnitude : SIGN_BIT + magnitude;
    return (key_is_nan(raw) ? (raw_t)-1 : code) ^ flip;
#else
    return raw ^ (KEY_SIGNED ? SIGN_BIT : 0) ^ flip;
#endif
}

#endif
