/* The routines that treat strings as plain bytes. */
#ifndef TEXT_BYTES_H
#define TEXT_BYTES_H

#include "kernels/text/point.h"

/* SplitMix64's finalizer. */
INLINE ulong mix_word(ulong word)
{
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9UL;
    word = (word ^ word >> 27) * 0x94d049bb133111ebUL;
    return word ^ word >> 31;
}

/* A sum of a term for each word, so that it does not depend on how lanes share them. */
INLINE void run_hash(struct text_point *p)
{
    const struct str s = p->texts[0];
    const struct range share = lanes_share(p->lanes, 0, s.length);
    const ulong seed = mix_word((ulong)p->numbers[0]);
    ulong sum = 0;
    for (int at = share.from; at < share.to; at += 8)
        sum += mix_word(str_word(s, at) ^ ((ulong)(at + 1) * 0x9e3779b97f4a7c15UL + seed));
    p->results[0] = (long)mix_word((ulong)lanes_scan(p->lanes, (long)sum).total + (ulong)s.length);
}

INLINE void run_compare(struct text_point *p)
{
    const struct str a = p->texts[0], b = p->texts[1];
    const int common = str_common_length(p->lanes, a, b);
    const int next_a = common < a.length ? a.bytes[common] : -1;
    const int next_b = common < b.length ? b.bytes[common] : -1;
    p->results[0] = (next_a > next_b) - (next_a < next_b);
    p->results[1] = common;
}

INLINE void run_diverge(struct text_point *p)
{
    run_compare(p);
    const int at = (int)p->results[1];
    ulong word = at < p->texts[0].length ? str_word(p->texts[0], at) : 0;
    word = (word & 0x00ff00ff00ff00ffUL) << 8 | (word >> 8 & 0x00ff00ff00ff00ffUL);
    word = (word & 0x0000ffff0000ffffUL) << 16 | (word >> 16 & 0x0000ffff0000ffffUL);
    p->results[2] = (long)(word << 32 | word >> 32);
}

INLINE void run_concat(struct text_point *p)
{
    UNROLLED
    for (int operand = 0; operand < TEXT_OPERANDS; operand++)
        sink_str(p->lanes, &p->out, p->texts[operand]);
}

#endif
