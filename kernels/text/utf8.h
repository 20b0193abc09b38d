/* Characters, which are Unicode's code points. Strings are valid UTF-8; other bytes would give
 * wrong answers, but nothing here reads past a string's end. */
#ifndef TEXT_UTF8_H
#define TEXT_UTF8_H

#include "kernels/text/str.h"

#define EACH_BYTE 0x0101010101010101UL

INLINE bool starts_char(uint byte)
{
    return (byte & 0xc0) != 0x80;
}

/* The position after the character that starts at `at`. */
INLINE int char_end(struct str s, int at)
{
    const uint lead = s.bytes[at];
    return int_min(at + 1 + (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0), s.length);
}

/* The first position from `at` on that is not within a character. */
INLINE int char_boundary(struct str s, int at)
{
    while (at < s.length && !starts_char(s.bytes[at]))
        at++;
    return at;
}

/* Of the character that ends at `end`, which is above 0. */
INLINE int char_start(struct str s, int end)
{
    int at = end - 1;
    while (at > 0 && !starts_char(s.bytes[at]))
        at--;
    return at;
}

INLINE uint char_decode(struct str s, int at, int end)
{
    uint code = s.bytes[at] & (end - at == 1 ? 0x7fU : 0x7fU >> (end - at));
    for (int next = at + 1; next < end; next++)
        code = code << 6 | (s.bytes[next] & 0x3fU);
    return code;
}

INLINE void sink_char(struct sink *sink, uint code)
{
    const int n_more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    sink_byte(sink, n_more ? 0xff80U >> n_more | code >> 6 * n_more : code);
    for (int i = n_more - 1; i >= 0; i--)
        sink_byte(sink, 0x80 | (code >> 6 * i & 0x3f));
}

/* A bit for each byte from `at`, up to 8 and up to `to`, that starts a character. */
INLINE ulong char_starts(struct str s, int at, int to)
{
    const ulong word = str_peek(s, at);
    return (~word >> 7 | word >> 6) & EACH_BYTE & first_bytes(to - at);
}

INLINE int count_chars(struct str s, struct range range)
{
    int count = 0;
    for (int at = range.from; at < range.to; at += 8)
        count += count_bits(char_starts(s, at, range.to));
    return count;
}

INLINE int str_char_count(struct lanes lanes, struct str s)
{
    return (int)lanes_scan(lanes, count_chars(s, lanes_share(lanes, 0, s.length))).total;
}

/* Where the range's character number `index`, from 0, starts; else the string's length. */
INLINE int find_char(struct str s, struct range range, long index)
{
    for (int at = range.from; at < range.to && index >= 0; at += 8) {
        ulong starts = char_starts(s, at, range.to);
        if (index < count_bits(starts)) {
            NEVER_UNROLLED
            for (; index > 0; index--)
                starts &= starts - 1;
            return at + lowest_bit(starts) / 8;
        }
        index -= count_bits(starts);
    }
    return s.length;
}

/* The position after the first `count` characters, or all that there are. */
INLINE int str_skip_chars(struct lanes lanes, struct str s, long count)
{
    const struct range share = lanes_share(lanes, 0, s.length);
    const long before = lanes_scan(lanes, lanes.count > 1 ? count_chars(s, share) : 0).before;
    return lanes_min(lanes, find_char(s, share, count - before));
}

#endif
