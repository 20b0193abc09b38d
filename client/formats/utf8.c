#include "formats/utf8.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

size_t utf8_encode(uint32_t code, char *out)
{
    if (!utf8proc_codepoint_valid((int32_t)code))
        return 0;
    return (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)out);
}

size_t utf8_bom_size(const char *bytes, size_t size)
{
    return size >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

bool utf8_steers_terminal(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static int show_escape(uint32_t code, char *shown)
{
    static const char letters[0x20] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (code < sizeof(letters) && letters[code])
        return snprintf(shown, UTF8_SHOWN_BYTES, "\\%c", letters[code]);
    return snprintf(shown, UTF8_SHOWN_BYTES, code < 0x100 ? "\\x%02x" : "\\u%04x", (uint16_t)code);
}

int utf8_show_next(struct byte_span *text, char shown[UTF8_SHOWN_BYTES])
{
    uint32_t code;
    size_t size = utf8_decode(*text, &code);
    int width;
    if (size == 0) {
        width = show_escape((uint8_t)text->bytes[0], shown);
        size = 1;
    } else if (utf8_steers_terminal(code)) {
        width = show_escape(code, shown);
    } else {
        memcpy(shown, text->bytes, size);
        shown[size] = '\0';
        width = wcwidth((wchar_t)code);
    }
    text->bytes += size;
    text->size -= size;
    return width < 0 ? 1 : width; /* the locale may know only ASCII */
}

struct excerpt excerpt(struct byte_span text)
{
    struct excerpt result = {{0}};
    size_t size = 0;
    while (text.size > 0 && size + UTF8_SHOWN_BYTES + sizeof("...") < sizeof(result.text)) {
        utf8_show_next(&text, result.text + size);
        size += strlen(result.text + size);
    }
    if (text.size > 0)
        memcpy(result.text + size, "...", sizeof("..."));
    return result;
}

struct byte_span span_of(const char *string)
{
    return (struct byte_span){string, strlen(string)};
}

bool span_equals(struct byte_span text, const char *string)
{
    return text.size == strlen(string) && memcmp(text.bytes, string, text.size) == 0;
}
