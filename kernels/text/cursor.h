/* Reading and writing the ASCII of numbers and times. One lane does each. */
#ifndef TEXT_CURSOR_H
#define TEXT_CURSOR_H

#include "kernels/text/str.h"

struct cursor {
    struct str text;
    int at;
};

/* -1 at the end. */
INLINE int next_byte(const struct cursor *cursor)
{
    return cursor->at < cursor->text.length ? cursor->text.bytes[cursor->at] : -1;
}

INLINE bool is_at_end(const struct cursor *cursor)
{
    return cursor->at == cursor->text.length;
}

INLINE bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

INLINE bool is_space(int byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

INLINE bool take(struct cursor *cursor, int byte)
{
    const bool found = next_byte(cursor) == byte;
    cursor->at += found;
    return found;
}

/* Whether there were any. */
INLINE bool take_spaces(struct cursor *cursor)
{
    const int start = cursor->at;
    while (is_space(next_byte(cursor)))
        cursor->at++;
    return cursor->at > start;
}

/* Whether there was a minus. */
INLINE bool take_sign(struct cursor *cursor)
{
    return !take(cursor, '+') && take(cursor, '-');
}

/* From `least` to `most` digits, up to 18; -1 if there are fewer. */
INLINE long take_digits(struct cursor *cursor, int least, int most)
{
    long value = 0;
    int count = 0;
    for (; count < most && is_digit(next_byte(cursor)); count++)
        value = value * 10 + (cursor->text.bytes[cursor->at++] - '0');
    return count < least ? -1 : value;
}

/* Up to eight letters as one number, the first in its lowest byte. OpenCL C keeps a string literal
 * in an address space of its own. */
#define LETTERS_3(a, b, c) ((ulong)(a) | (ulong)(b) << 8 | (ulong)(c) << 16)
#define LETTERS_5(a, b, c, d, e) (LETTERS_3(a, b, c) | LETTERS_3(d, e, 0) << 24)

/* In any case. It takes all of them or none. */
INLINE bool take_letters(struct cursor *cursor, ulong letters)
{
    struct cursor ahead = *cursor;
    for (; letters; letters >>= 8, ahead.at++)
        if ((next_byte(&ahead) | 0x20) != (int)((letters & 0xff) | 0x20))
            return false;
    cursor->at = ahead.at;
    return true;
}

INLINE void sink_letters(struct sink *sink, ulong letters)
{
    for (; letters; letters >>= 8)
        sink_byte(sink, (uint)letters);
}

INLINE int count_digits(ulong value)
{
    int count = 1;
    for (ulong power = 10; count < 20 && value >= power; power *= 10)
        count++;
    return count;
}

INLINE ulong power_of_ten(int exponent)
{
    ulong power = 1;
    for (int i = 0; i < exponent; i++)
        power *= 10;
    return power;
}

/* With leading zeros up to `width` digits. */
INLINE void sink_digits(struct sink *sink, ulong value, int width)
{
    const int count = int_max(count_digits(value), width);
    for (int i = count - 1; i >= 0 && sink->bytes; i--, value /= 10)
        sink->bytes[sink->length + i] = (uchar)('0' + value % 10);
    sink->length += count;
}

#endif
