/* The routines that write a part of a string. */
#ifndef TEXT_SLICE_H
#define TEXT_SLICE_H

#include "kernels/text/find.h"
#include "kernels/text/point.h"
#include "kernels/text/utf8.h"

/* Beyond any string, and safe to add. */
INLINE long bounded(long number)
{
    return long_clamp(number, -(1L << 40), 1L << 40);
}

/* `start` counts from 1, or from -1 at the end. A negative `count` takes those before it. */
INLINE struct str str_chars(struct lanes lanes, struct str s, long start, long count)
{
    const int n_chars = str_char_count(lanes, str_part(s, 0, start < 0 ? s.length : 0));
    const long first = (start < 0 ? n_chars + start : start - 1) + (count < 0 ? count : 0);
    const long n_skipped = long_clamp(first, 0, LONG_MAX);
    const long n_kept = long_clamp(first + (count < 0 ? -count : count) - n_skipped, 0, LONG_MAX);
    s = str_part(s, str_skip_chars(lanes, s, n_skipped), s.length);
    return str_part(s, 0, str_skip_chars(lanes, s, n_kept));
}

INLINE void run_substring(struct text_point *p)
{
    const long count = p->mode == TEXT_AT_END ? 1L << 42 : bounded(p->numbers[1]);
    sink_str(p->lanes, &p->out, str_chars(p->lanes, p->texts[0], bounded(p->numbers[0]), count));
}

INLINE bool is_among(struct str chars, struct str s, int at, int end)
{
    const ulong wanted = str_peek(s, at), mask = first_bytes(end - at);
    const int n_starts = int_min(chars.length - (end - at) + 1, TEXT_PATTERN_BYTES);
    NEVER_UNROLLED
    for (int start = 0; start < n_starts; start++)
        if (((str_peek(chars, start) ^ wanted) & mask) == 0)
            return true;
    return false;
}

/* Where the range's first character that is not one of `chars` starts. */
INLINE int first_other(struct str s, struct range range, struct str chars)
{
    for (int at = char_boundary(s, range.from); at < range.to; at = char_end(s, at))
        if (!is_among(chars, s, at, char_end(s, at)))
            return at;
    return s.length;
}

/* Where its last one ends. */
INLINE int last_other(struct str s, struct range range, struct str chars)
{
    for (int end = char_boundary(s, range.to); end > range.from; end = char_start(s, end))
        if (!is_among(chars, s, char_start(s, end), end))
            return end;
    return 0;
}

INLINE void run_trim(struct text_point *p)
{
    const struct str s = p->texts[0], chars = p->texts[1];
    const struct range share = lanes_share(p->lanes, 0, s.length);
    const int from =
        lanes_min(p->lanes, p->mode & TEXT_AT_START ? first_other(s, share, chars) : 0);
    const int to =
        lanes_max(p->lanes, p->mode & TEXT_AT_END ? last_other(s, share, chars) : s.length);
    sink_str(p->lanes, &p->out, str_part(s, from, int_max(from, to)));
}

/* How many occurrences a walk along a share found, and where the last two start. */
struct occurrences {
    long count;
    int last, before_last;
};

INLINE struct occurrences walk_occurrences(struct str s, struct range share, struct str needle,
                                           long most)
{
    struct occurrences found = {0, NOT_FOUND, NOT_FOUND};
    while (found.count < most) {
        const int at = find_among(s, share, needle);
        if (at == NOT_FOUND)
            break;
        found = (struct occurrences){found.count + 1, at, found.last};
        share.from = at + needle.length;
    }
    return found;
}

/* Part number `index`, from 1 or from -1. It lies between two neighbouring delimiters. */
INLINE struct str str_field(struct lanes lanes, struct str s, struct str delimiter, long index)
{
    const struct range share = occurrence_share(lanes, s, delimiter);
    const long most = lanes.count > 1 || index < 0 ? LONG_MAX : 0;
    const struct lane_sums sums =
        lanes_scan(lanes, walk_occurrences(s, share, delimiter, most).count);
    index += index < 0 ? sums.total + 2 : 0;
    const long wanted = index - sums.before;
    const struct occurrences found = walk_occurrences(s, share, delimiter, wanted);
    const int opening = found.count == wanted       ? found.before_last
                        : found.count == wanted - 1 ? found.last
                                                    : NOT_FOUND;
    const int before = lanes_min(lanes, opening);
    const int after = lanes_min(lanes, found.count == wanted ? found.last : NOT_FOUND);
    if (index != 1 && before == NOT_FOUND)
        return str_part(s, 0, 0);
    return str_part(s, index == 1 ? 0 : before + delimiter.length, int_min(after, s.length));
}

INLINE void run_split_part(struct text_point *p)
{
    const struct str s = p->texts[0], delimiter = p->texts[1];
    const long index = bounded(p->numbers[0]);
    sink_str(p->lanes, &p->out,
             delimiter.length ? str_field(p->lanes, s, delimiter, index)
                              : str_chars(p->lanes, s, index, 1));
}

#endif
