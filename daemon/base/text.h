/* A growing run of text or bytes. Running out of memory sets `failed` and drops further writes,
 * so a writer checks once, at the end. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/util.h"

/* Starts zeroed. */
struct text {
    char *data; /* NUL-terminated once anything was written */
    size_t length, capacity;
    bool failed;
};

void text_append(struct text *text, const void *data, size_t length);
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vprintf(struct text *text, const char *format, va_list args);
/* Never NULL. */
const char *text_string(const struct text *text);
/* Empties the text and keeps its memory. */
void text_reset(struct text *text);
void text_fini(struct text *text);

/* Sorts `texts`, and gives one that is there twice, or NULL. */
const char *texts_find_repeat(const char **texts, size_t count);

/* A size for people, such as "1.5 GiB": use as size_text(n).text within one expression. */
struct size_text {
    char text[24];
};
struct size_text size_text(uint64_t size_bytes);
