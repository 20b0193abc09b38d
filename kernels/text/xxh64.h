/* XXH64 of a string, with seed 0. Each round needs the last, so lanes cannot share one. */
#ifndef TEXT_XXH64_H
#define TEXT_XXH64_H

#include "kernels/text/point.h"

#define XXH64_PRIME1 0x9e3779b185ebca87UL
#define XXH64_PRIME2 0xc2b2ae3d27d4eb4fUL
#define XXH64_PRIME3 0x165667b19e3779f9UL
#define XXH64_PRIME4 0x85ebca77c2b2ae63UL
#define XXH64_PRIME5 0x27d4eb2f165667c5UL

INLINE ulong xxh64_rotate(ulong word, int bits)
{
#ifdef IN_KERNEL
    return rotate(word, (ulong)bits);
#else
    return word << bits | word >> (64 - bits);
#endif
}

INLINE ulong xxh64_round(ulong sum, ulong word)
{
    return xxh64_rotate(sum + word * XXH64_PRIME2, 31) * XXH64_PRIME1;
}

/* Of the first `length` bytes, which are whole stripes of 32. */
INLINE ulong xxh64_stripes(struct str s, int length)
{
    ulong sums[4] = {XXH64_PRIME1 + XXH64_PRIME2, XXH64_PRIME2, 0, -XXH64_PRIME1};
    for (int at = 0; at < length; at += 32) {
        UNROLLED
        for (int i = 0; i < 4; i++)
            sums[i] = xxh64_round(sums[i], str_peek(s, at + 8 * i));
    }
    ulong hash = xxh64_rotate(sums[0], 1) + xxh64_rotate(sums[1], 7) + xxh64_rotate(sums[2], 12) +
                 xxh64_rotate(sums[3], 18);
    UNROLLED
    for (int i = 0; i < 4; i++)
        hash = (hash ^ xxh64_round(0, sums[i])) * XXH64_PRIME1 + XXH64_PRIME4;
    return hash;
}

INLINE void run_xxh64(struct text_point *p)
{
    const struct str s = p->texts[0];
    int at = s.length & ~31;
    ulong hash = (at > 0 ? xxh64_stripes(s, at) : XXH64_PRIME5) + (ulong)s.length;
    for (; s.length - at >= 8; at += 8)
        hash =
            xxh64_rotate(hash ^ xxh64_round(0, str_peek(s, at)), 27) * XXH64_PRIME1 + XXH64_PRIME4;
    if (s.length - at >= 4) {
        hash = xxh64_rotate(hash ^ (uint)str_peek(s, at) * XXH64_PRIME1, 23) * XXH64_PRIME2 +
               XXH64_PRIME3;
        at += 4;
    }
    for (; at < s.length; at++)
        hash = xxh64_rotate(hash ^ s.bytes[at] * XXH64_PRIME5, 11) * XXH64_PRIME1;
    hash = (hash ^ hash >> 33) * XXH64_PRIME2;
    hash = (hash ^ hash >> 29) * XXH64_PRIME3;
    p->results[0] = (long)(hash ^ hash >> 32);
}

#endif
