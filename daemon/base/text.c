#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool reserve(struct text *text, size_t more)
{
    if (text->failed)
        return false;
    if (more < text->capacity - text->length)
        return true;
    size_t capacity = MAX(text->length + more + 1, MAX(2 * text->capacity, 256));
    char *data = realloc(text->data, capacity);
    if (!data) {
        text->failed = true;
        return false;
    }
    text->data = data;
    text->capacity = capacity;
    return true;
}

void text_append(struct text *text, const void *data, size_t length)
{
    if (!reserve(text, length))
        return;
    if (length)
        memcpy(text->data + text->length, data, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    char brief[256]; /* spares most calls a second pass */
    int length = vsnprintf(brief, sizeof brief, format, args);
    if (length >= 0 && (size_t)length < sizeof brief)
        text_append(text, brief, (size_t)length);
    else if (length >= 0 && reserve(text, (size_t)length))
        text->length +=
            (size_t)vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    va_end(again);
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(text, format, args);
    va_end(args);
}

const char *text_string(const struct text *text)
{
    return text->length ? text->data : "";
}

void text_reset(struct text *text)
{
    text->length = 0;
    text->failed = false;
}

void text_fini(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

struct size_text size_text(uint64_t size_bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double size = (double)size_bytes;
    size_t unit = 0;
    for (; size >= 1024 && unit + 1 < ARRAY_LEN(units); unit++)
        size /= 1024;
    struct size_text result;
    snprintf(result.text, sizeof(result.text), "%.*f %s", unit > 0, size, units[unit]);
    return result;
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *texts_find_repeat(const char **texts, size_t count)
{
    qsort(texts, count, sizeof(*texts), compare_texts);
    for (size_t i = 1; i < count; i++)
        if (strcmp(texts[i - 1], texts[i]) == 0)
            return texts[i];
    return NULL;
}
