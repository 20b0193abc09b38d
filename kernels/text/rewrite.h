/* The routines that rewrite a string from end to end. */
#ifndef TEXT_REWRITE_H
#define TEXT_REWRITE_H

#include "kernels/text/find.h"
#include "kernels/text/point.h"
#include "kernels/text/utf8.h"

/* Has each lane call `write(p, share, sink)`, so that their texts follow one another. Several lanes
 * first measure theirs, to learn where they go. */
#define WRITE_SHARES(p, share, write)                                      \
    do {                                                                   \
        struct sink own = {0, 0};                                          \
        if ((p)->lanes.count > 1)                                          \
            write(p, share, &own);                                         \
        const struct lane_sums sums = lanes_scan((p)->lanes, own.length);  \
        own = (struct sink){(p)->out.bytes, sums.before};                  \
        if ((p)->lanes.count == 1 || own.bytes)                            \
            write(p, share, &own);                                         \
        (p)->out.length = (p)->lanes.count == 1 ? own.length : sums.total; \
    } while (0)

INLINE void replace_share(const struct text_point *p, struct range share, struct sink *sink)
{
    const struct str s = p->texts[0], needle = p->texts[1];
    while (share.from < share.to) {
        const int found = needle.length ? find_among(s, share, needle) : NOT_FOUND;
        sink_str(one_lane(), sink, str_part(s, share.from, int_min(found, share.to)));
        if (found == NOT_FOUND)
            break;
        sink_str(one_lane(), sink, p->texts[2]);
        share.from = found + needle.length;
    }
}

INLINE void run_replace(struct text_point *p)
{
    const struct range share = occurrence_share(p->lanes, p->texts[0], p->texts[1]);
    WRITE_SHARES(p, share, replace_share);
}

/* Changes the case of the 26 letters from `first` in a word of ASCII. */
INLINE ulong change_ascii_case(ulong word, int first)
{
    const ulong from_first = word + EACH_BYTE * (ulong)(0x80 - first);
    const ulong past_last = word + EACH_BYTE * (ulong)(0x80 - first - 26);
    return word ^ (from_first & ~past_last & EACH_BYTE * 0x80) >> 2;
}

INLINE uint change_case(GLOBAL const int *table, uint code)
{
    if (code >= CASE_BLOCKS * CASE_BLOCK_CHARS)
        return code;
    return code + (uint)table[table[code / CASE_BLOCK_CHARS] + (int)(code % CASE_BLOCK_CHARS)];
}

/* Takes ASCII up to the output's next whole word at once. */
INLINE void case_share(const struct text_point *p, struct range share, struct sink *sink)
{
    const struct str s = p->texts[0];
    for (int at = char_boundary(s, share.from); at < share.to;) {
        const int skew = (int)(((size_t)sink->bytes + (size_t)sink->length) & 7);
        const int count = int_min(8 - skew, share.to - at);
        const ulong word = str_peek(s, at) & first_bytes(count);
        if (word & EACH_BYTE * 0x80) {
            const int end = char_end(s, at);
            sink_char(sink, change_case(p->table, char_decode(s, at, end)));
            at = end;
            continue;
        }
        if (sink->bytes && count == 8)
            store_word(sink->bytes + sink->length, change_ascii_case(word, p->mode));
        else if (sink->bytes)
            store_bytes(sink->bytes + sink->length, change_ascii_case(word, p->mode), count);
        sink->length += count;
        at += count;
    }
}

INLINE void run_case(struct text_point *p)
{
    const struct range share = lanes_share(p->lanes, 0, p->texts[0].length);
    WRITE_SHARES(p, share, case_share);
}

#endif
