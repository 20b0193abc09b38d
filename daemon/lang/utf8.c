/* Encoding and decoding single characters, whatever the locale. */
#include "lang/utf8.h"

enum {
    BYTE_ORDER_MARK = 0xfeff
};

static size_t encoded_length(uint32_t code_point)
{
    if (code_point == 0 || code_point > 0x10ffff || (code_point >= 0xd800 && code_point <= 0xdfff))
        return 0;
    return (size_t)1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
}

/* The marks of a first byte, by the character's length. */
static const unsigned char leads[] = {[1] = 0x00, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};

size_t utf8_encode(uint32_t code_point, char *out)
{
    size_t length = encoded_length(code_point);
    for (size_t i = length; i > 0; i--, code_point >>= 6)
        out[i - 1] = (char)(i == 1 ? leads[length] | code_point : 0x80 | (code_point & 0x3f));
    return length;
}

size_t utf8_decode(const char *text, const char *end, uint32_t *code_point)
{
    unsigned char first = (unsigned char)text[0];
    if (utf8_is_continuation(text[0]))
        return 0;
    size_t length = (size_t)1 + (first >= leads[2]) + (first >= leads[3]) + (first >= leads[4]);
    *code_point = first - leads[length];
    for (size_t i = 1; i < length; i++) {
        if (text + i == end || !utf8_is_continuation(text[i]))
            return 0;
        *code_point = *code_point << 6 | (text[i] & 0x3f);
    }
    return encoded_length(*code_point) == length ? length : 0;
}

const char *utf8_skip_mark(const char *text, const char *end)
{
    uint32_t code_point;
    size_t length = text < end ? utf8_decode(text, end, &code_point) : 0;
    return length > 0 && code_point == BYTE_ORDER_MARK ? text + length : text;
}

bool utf8_is_valid(const char *text, size_t length)
{
    uint32_t code_point;
    for (size_t at = 0, size; at < length; at += size) {
        size = text[at] & 0x80 ? utf8_decode(text + at, text + length, &code_point) : 1;
        if (size == 0)
            return false;
    }
    return true;
}
