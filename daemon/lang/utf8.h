/* UTF-8, strictly: no overlong form, no surrogate and nothing past U+10FFFF. NUL is refused too,
 * since it would end a C string. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes up to 4 bytes and gives their number, or 0 if the code point is refused. */
size_t utf8_encode(uint32_t code_point, char *out);
/* Reads the character at `text`, which is before `end`, and gives its length, or 0 if it is
 * refused. */
size_t utf8_decode(const char *text, const char *end, uint32_t *code_point);

/* Whether all of the bytes are UTF-8, NUL included. */
bool utf8_is_valid(const char *text, size_t length);

static inline bool utf8_is_continuation(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Where the text begins, past any byte order mark. */
const char *utf8_skip_mark(const char *text, const char *end);
