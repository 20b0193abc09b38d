/* LIKE with any pattern. A piece is a part of the pattern between `%` signs, and matches a fixed
 * number of characters. So each takes its first match, and nothing is ever tried twice. */
#ifndef TEXT_LIKE_H
#define TEXT_LIKE_H

#include "kernels/text/find.h"
#include "kernels/text/point.h"
#include "kernels/text/utf8.h"

struct like_piece {
    struct str text;
    int escape; /* a byte, or -1 */
    int n_chars;
    bool is_last;
};

/* The one at the start of `pattern`. A last escape character stands for itself. */
INLINE struct like_piece first_piece(struct str pattern, int escape)
{
    int at = 0, n_chars = 0;
    for (; at < pattern.length && (pattern.bytes[at] != '%' || escape == '%'); n_chars++)
        at = char_end(pattern, at + (pattern.bytes[at] == escape && at + 1 < pattern.length));
    return (struct like_piece){str_part(pattern, 0, at), escape, n_chars, at == pattern.length};
}

/* Where a match that starts at `at` ends. */
INLINE int match_piece(struct str s, int at, struct like_piece piece)
{
    for (int i = 0; i < piece.text.length; i++) {
        const bool is_escaped = piece.text.bytes[i] == piece.escape && i + 1 < piece.text.length;
        i += is_escaped;
        if (at == s.length)
            return NOT_FOUND;
        if (piece.text.bytes[i] == '_' && !is_escaped)
            at = char_end(s, at);
        else if (s.bytes[at++] != piece.text.bytes[i])
            return NOT_FOUND;
    }
    return at;
}

/* Where the first match that starts in the range ends. */
INLINE int find_piece(struct str s, struct range starts, struct like_piece piece)
{
    int end = piece.n_chars ? NOT_FOUND : starts.from;
    for (int at = starts.from; at < starts.to && end == NOT_FOUND; at++)
        if (starts_char(s.bytes[at]))
            end = match_piece(s, at, piece);
    return end;
}

/* The only start, not before `from`, from which the piece could end the string. */
INLINE struct range last_start(struct str s, int from, struct like_piece piece)
{
    int at = s.length;
    for (int i = 0; i < piece.n_chars && at > from; i++)
        at = char_start(s, at);
    return (struct range){at, int_min(at + 1, s.length)};
}

INLINE bool ends_in_escape(struct str pattern, int escape)
{
    int at = pattern.length;
    while (at > 0 && pattern.bytes[at - 1] == escape)
        at--;
    return (pattern.length - at) % 2 == 1;
}

INLINE void run_like(struct text_point *p)
{
    const struct str s = p->texts[0];
    struct str pattern = str_part(p->texts[1], 0, int_min(p->texts[1].length, TEXT_PATTERN_BYTES));
    p->results[1] = ends_in_escape(pattern, p->mode);
    struct like_piece piece = first_piece(pattern, p->mode);
    int at = match_piece(s, 0, piece);
    while (!piece.is_last && at != NOT_FOUND) {
        pattern = str_part(pattern, piece.text.length + 1, pattern.length);
        piece = first_piece(pattern, p->mode);
        const struct range starts =
            piece.is_last ? last_start(s, at, piece) : lanes_share(p->lanes, at, s.length);
        at = lanes_min(p->lanes, find_piece(s, starts, piece));
    }
    p->results[0] = at == s.length;
}

#endif
