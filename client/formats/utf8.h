/* UTF-8, and showing text from files or the daemon so that it cannot steer a terminal. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <utf8proc.h>

enum {
    UTF8_MAX_BYTES = 4,
    UTF8_SHOWN_BYTES = 8,
    EXCERPT_BYTES = 64
};

/* Text that need not end in a NUL, and may hold one. */
struct byte_span {
    const char *bytes;
    size_t size;
};

/* The size of the character that starts `text`, or 0 if it is malformed or cut short. */
static inline size_t utf8_decode(struct byte_span text, uint32_t *code)
{
    utf8proc_ssize_t size =
        utf8proc_iterate((const uint8_t *)text.bytes, (utf8proc_ssize_t)text.size, (int32_t *)code);
    return size > 0 ? (size_t)size : 0;
}

/* The bytes written, or 0 if `code` is no character. */
size_t utf8_encode(uint32_t code, char *out);
/* The size of the byte order mark that starts the text, or 0. */
size_t utf8_bom_size(const char *bytes, size_t size);
/* C0 and C1 controls, line separators, and the marks that reorder the rest of a line. */
bool utf8_steers_terminal(uint32_t code);
/* Takes a character off the front of `text` and writes a harmless form of it, with a NUL, to
 * `shown`: a control character or stray byte becomes an escape. Gives its width in columns. */
int utf8_show_next(struct byte_span *text, char shown[UTF8_SHOWN_BYTES]);

/* The harmless start of a text, for a message: printf("%s", excerpt(text).text). */
struct excerpt {
    char text[EXCERPT_BYTES];
};
struct excerpt excerpt(struct byte_span text);

struct byte_span span_of(const char *string);
bool span_equals(struct byte_span text, const char *string);
