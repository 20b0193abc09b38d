/* The routines that measure a string, or look for plain strings in it. */
#ifndef TEXT_SEARCH_H
#define TEXT_SEARCH_H

#include "kernels/text/find.h"
#include "kernels/text/point.h"
#include "kernels/text/utf8.h"

INLINE void run_length(struct text_point *p)
{
    p->results[0] = str_char_count(p->lanes, p->texts[0]);
}

INLINE void run_position(struct text_point *p)
{
    const struct str s = p->texts[0];
    const int at = str_find(p->lanes, s, 0, p->texts[1]);
    const int n_before = str_char_count(p->lanes, str_part(s, 0, at == NOT_FOUND ? 0 : at));
    p->results[0] = at == NOT_FOUND ? 0 : n_before + 1;
}

INLINE void run_contains(struct text_point *p)
{
    p->results[0] = str_find(p->lanes, p->texts[0], 0, p->texts[1]) != NOT_FOUND;
}

INLINE void run_affix(struct text_point *p)
{
    const struct str s = p->texts[0], affix = p->texts[1];
    const int from = p->mode == TEXT_AT_END ? int_max(s.length - affix.length, 0) : 0;
    p->results[0] = str_starts_with(p->lanes, str_part(s, from, s.length), affix);
}

/* Taking the first occurrence of each piece leaves the most room for the others. */
INLINE void run_pieces(struct text_point *p)
{
    const int n_pieces = p->mode;
    const struct str pieces = p->texts[1];
    const struct str first = str_part(pieces, 0, p->table[0]);
    const struct str last = str_part(pieces, p->table[n_pieces - 2], pieces.length);
    const bool starts = str_starts_with(p->lanes, p->texts[0], first);
    const bool ends = str_ends_with(p->lanes, p->texts[0], last);
    const struct str s = str_part(p->texts[0], 0, p->texts[0].length - last.length);
    int at = starts && ends && first.length <= s.length ? first.length : NOT_FOUND;
    for (int i = 1; i < n_pieces - 1 && at != NOT_FOUND; i++) {
        const struct str piece = str_part(pieces, p->table[i - 1], p->table[i]);
        at = str_find(p->lanes, s, at, piece);
        at += at == NOT_FOUND ? 0 : piece.length;
    }
    p->results[0] = at != NOT_FOUND;
}

#endif
