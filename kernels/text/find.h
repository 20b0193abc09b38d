/* Finding one string in another. Its time is linear in the text, however long the needle is. */
#ifndef TEXT_FIND_H
#define TEXT_FIND_H

#include "kernels/text/str.h"

enum {
    NOT_FOUND = INT_MAX,
    /* A longer needle is found by a rolling hash, as by Rabin and Karp. */
    SHORT_NEEDLE_BYTES = 128,
};

/* The needle fits there. */
INLINE bool occurs_at(struct str s, int at, struct str needle)
{
    return str_mismatch(str_part(s, at, s.length), needle, (struct range){0, needle.length}, -1) <
           0;
}

/* Whether the 4 bytes at position `at` of two words, up to 7, are `head` wherever `mask` is set. */
INLINE bool has_head(ulong word, ulong next, int at, uint head, uint mask)
{
    const ulong window = at < 4 ? word : middle_word(word, next);
    return (((uint)(window >> 8 * (at & 3)) ^ head) & mask) == 0;
}

/* Skips positions at which a needle with that head cannot start, in aligned words. The loop only
 * asks whether a word has a candidate, which is most of the cost of a search. */
INLINE int next_candidate(struct str s, struct range starts, uint head, uint mask)
{
    if (s.room - starts.to < 16)
        return starts.from;
    int at = starts.from - (int)((size_t)(s.bytes + starts.from) & 7);
    ulong word = 0, next = load_word(s.bytes + at);
    bool is_found = false;
    for (; at < starts.to && !is_found; at += 8) {
        word = next;
        next = load_word(s.bytes + at + 8);
        ALWAYS_UNROLLED
        for (int i = 0; i < 8; i++)
            is_found |= has_head(word, next, i, head, mask);
    }
    if (!is_found)
        return starts.to;
    at -= 8;
    uint found = 0x80;
    ALWAYS_UNROLLED
    for (int i = 0; i < 7; i++)
        found |= (uint)has_head(word, next, i, head, mask) << i;
    return at + lowest_bit(found & 0xffU << int_max(starts.from - at, 0));
}

/* Skips positions at which the text's hash is not the needle's. */
INLINE int next_hash_match(struct str s, struct range starts, struct str needle)
{
    const ulong base = 0x9e3779b97f4a7c15UL;
    ulong wanted = 0, hash = 0, power = 1;
    NEVER_UNROLLED
    for (int i = 0; i < needle.length; i++) {
        wanted = wanted * base + needle.bytes[i];
        hash = hash * base + s.bytes[starts.from + i];
        power *= base;
    }
    int at = starts.from;
    NEVER_UNROLLED
    while (hash != wanted && ++at < starts.to)
        hash = hash * base + s.bytes[at - 1 + needle.length] - power * s.bytes[at - 1];
    return at;
}

/* The first of `starts` where a needle that is not empty occurs, for one lane. */
INLINE int find_among(struct str s, struct range starts, struct str needle)
{
    starts.to = int_min(starts.to, s.length - needle.length + 1);
    if (starts.from >= starts.to)
        return NOT_FOUND;
    const uint head = (uint)str_peek(needle, 0), mask = (uint)first_bytes(needle.length);
    for (; starts.from < starts.to; starts.from++) {
        starts.from = needle.length > SHORT_NEEDLE_BYTES ? next_hash_match(s, starts, needle)
                                                         : next_candidate(s, starts, head, mask);
        if (starts.from < starts.to && occurs_at(s, starts.from, needle))
            return starts.from;
    }
    return NOT_FOUND;
}

INLINE int str_find(struct lanes lanes, struct str s, int from, struct str needle)
{
    const struct range share = lanes_share(lanes, from, s.length);
    return lanes_min(lanes, needle.length ? find_among(s, share, needle) : from);
}

INLINE bool str_starts_with(struct lanes lanes, struct str s, struct str start)
{
    return str_common_length(lanes, s, start) == start.length;
}

INLINE bool str_ends_with(struct lanes lanes, struct str s, struct str end)
{
    return str_starts_with(lanes, str_part(s, int_max(s.length - end.length, 0), s.length), end);
}

/* A walk from the string's start takes each occurrence that does not overlap the one before. This
 * is the part of a lane's share in which the walk may find more: it begins after any that starts in
 * an earlier share. That is learnt by going back to a position that no occurrence spans. */
INLINE struct range occurrence_share(struct lanes lanes, struct str s, struct str needle)
{
    const struct range share = lanes_share(lanes, 0, s.length);
    if (lanes.count == 1)
        return share;
    int at = share.from;
    for (bool goes_back = true; goes_back || at < share.from;) {
        const struct range spanning = {int_max(at - needle.length + 1, 0), at};
        const int found =
            find_among(s, goes_back ? spanning : (struct range){at, share.from}, needle);
        if (found != NOT_FOUND)
            at = goes_back ? found : found + needle.length;
        else if (goes_back)
            goes_back = false;
        else
            at = share.from;
    }
    return (struct range){at, share.to};
}

#endif
