/* Encoding and decoding single characters with utf8proc, whatever the locale. */
#include "lang/utf8.h"

#include <utf8proc.h>

enum {
    BYTE_ORDER_MARK = 0xfeff
};

size_t utf8_encode(uint32_t code_point, char *out)
{
    if (code_point == 0 || !utf8proc_codepoint_valid((int32_t)code_point))
        return 0;
    return (size_t)utf8proc_encode_char((int32_t)code_point, (uint8_t *)out);
}

size_t utf8_decode(const char *text, const char *end, uint32_t *code_point)
{
    utf8proc_ssize_t length =
        utf8proc_iterate((const uint8_t *)text, end - text, (int32_t *)code_point);
    return length > 0 && *code_point != 0 ? (size_t)length : 0;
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
