/* Unsigned integers of 128 bits. */
#ifndef TEXT_WIDE_H
#define TEXT_WIDE_H

#include "kernels/text/lanes.h"

struct wide {
    ulong low, high;
};

/* Of a table that has four words for each, the lowest first. */
INLINE struct wide wide_at(GLOBAL const int *table, int index)
{
    GLOBAL const uint *words = (GLOBAL const uint *)table + 4L * index;
    return (struct wide){words[0] | (ulong)words[1] << 32, words[2] | (ulong)words[3] << 32};
}

INLINE struct wide wide_product(ulong a, ulong b)
{
#ifdef IN_KERNEL
    return (struct wide){a * b, mul_hi(a, b)};
#else
    return (struct wide){a * b, (ulong)(__extension__(unsigned __int128) a * b >> 64)};
#endif
}

INLINE struct wide wide_multiply_add(struct wide a, ulong factor, ulong term)
{
    const struct wide product = wide_product(a.low, factor);
    const ulong low = product.low + term;
    return (struct wide){low, a.high * factor + product.high + (low < term)};
}

INLINE struct wide wide_negate(struct wide a)
{
    return (struct wide){0 - a.low, ~a.high + (a.low == 0)};
}

INLINE bool wide_less(struct wide a, struct wide b)
{
    return a.high != b.high ? a.high < b.high : a.low < b.low;
}

/* Gives the remainder. */
INLINE uint wide_divide(struct wide *a, uint divisor)
{
    if (a->high == 0) {
        const ulong low = a->low;
        a->low /= divisor;
        return (uint)(low % divisor);
    }
    const ulong middle = middle_word(a->low, a->high % divisor);
    const ulong low = middle % divisor << 32 | (uint)a->low;
    *a = (struct wide){middle / divisor << 32 | low / divisor, a->high / divisor};
    return (uint)(low % divisor);
}

#endif
