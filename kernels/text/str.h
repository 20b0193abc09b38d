/* Reading and writing one string, eight bytes at a time. Words are little-endian. */
#ifndef TEXT_STR_H
#define TEXT_STR_H

#include "kernels/text/lanes.h"

struct str {
    GLOBAL const uchar *bytes;
    int length;
    int room; /* how many bytes from its start lie within its array; at least `length` */
};

INLINE struct str str_part(struct str s, int from, int to)
{
    return (struct str){s.bytes + from, to - from, s.room - from};
}

/* A mask of a word's first `count` bytes, at least 1. */
INLINE ulong first_bytes(int count)
{
    return ~0UL >> (64 - 8 * int_min(count, 8));
}

/* `from` is aligned. */
INLINE ulong load_word(GLOBAL const uchar *from)
{
#ifdef IN_KERNEL
    return *(global const ulong *)from;
#else
    ulong word;
    memcpy(&word, from, sizeof(word));
    return word;
#endif
}

/* The 8 bytes from `at`. Those past the string's end are anything. */
INLINE ulong str_peek(struct str s, int at)
{
    ulong word = 0;
    if (s.room - at < 16) {
        NEVER_UNROLLED
        for (int i = int_min(8, s.length - at) - 1; i >= 0; i--)
            word = word << 8 | s.bytes[at + i];
        return word;
    }
#ifndef IN_KERNEL
    memcpy(&word, s.bytes + at, sizeof(word));
    return word;
#elif SERIAL
    return as_ulong(vload8(0, s.bytes + at));
#else
    const int skew = (int)((size_t)(s.bytes + at) & 7);
    global const ulong *words = (global const ulong *)(s.bytes + at - skew);
    return words[0] >> 8 * skew | words[1] << 1 << (63 - 8 * skew);
#endif
}

/* The same with zeros past the end. `at` is before it. */
INLINE ulong str_word(struct str s, int at)
{
    return str_peek(s, at) & first_bytes(s.length - at);
}

/* The first position in the range, which both strings cover, where they differ; else `none`. */
INLINE int str_mismatch(struct str a, struct str b, struct range range, int none)
{
    for (int at = range.from; at < range.to; at += 8) {
        const ulong difference = (str_peek(a, at) ^ str_peek(b, at)) & first_bytes(range.to - at);
        if (difference)
            return at + lowest_bit(difference) / 8;
    }
    return none;
}

/* How many bytes two strings have in common at their start. */
INLINE int str_common_length(struct lanes lanes, struct str a, struct str b)
{
    const int length = int_min(a.length, b.length);
    return lanes_min(lanes, str_mismatch(a, b, lanes_share(lanes, 0, length), length));
}

/* Where a routine's text goes. While it is only measured there are no `bytes`. */
struct sink {
    GLOBAL uchar *bytes;
    long length;
};

INLINE void sink_byte(struct sink *sink, uint byte)
{
    if (sink->bytes)
        sink->bytes[sink->length] = (uchar)byte;
    sink->length++;
}

/* `to` is aligned. */
INLINE void store_word(GLOBAL uchar *to, ulong word)
{
#ifdef IN_KERNEL
    *(global ulong *)to = word;
#else
    memcpy(to, &word, sizeof(word));
#endif
}

INLINE void store_bytes(GLOBAL uchar *to, ulong word, int count)
{
    for (int i = 0; i < count; i++, word >>= 8)
        to[i] = (uchar)word;
}

INLINE void str_copy(GLOBAL uchar *to, struct str s, struct range range)
{
    int at = range.from;
    const int head = int_min((int)(-(size_t)(to + at) & 7), range.to - at);
    if (head > 0)
        store_bytes(to + at, str_peek(s, at), head);
    for (at += head; range.to - at >= 8; at += 8)
        store_word(to + at, str_peek(s, at));
    if (at < range.to)
        store_bytes(to + at, str_peek(s, at), range.to - at);
}

INLINE void sink_str(struct lanes lanes, struct sink *sink, struct str s)
{
    if (sink->bytes)
        str_copy(sink->bytes + sink->length, s, lanes_share(lanes, 0, s.length));
    sink->length += s.length;
}

#endif
