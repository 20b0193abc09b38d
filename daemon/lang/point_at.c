/* Shows a place in pipeline text. Any bytes may be shown, and what comes out is printable UTF-8 in
 * which the caret lines up on a terminal. */
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "lang/ast.h"
#include "lang/utf8.h"

/* The most characters of a long line that are shown on each side of the place. */
enum {
    SHOWN_BEFORE = 60,
    SHOWN_AFTER = 30,
};

static const char indent[] = "  ";
static const char clipped[] = "...";

/* A byte that is not UTF-8 counts as one character. */
static const char *next_character(const char *at, const char *end)
{
    uint32_t code_point;
    size_t length = utf8_decode(at, end, &code_point);
    return at + MAX(length, 1);
}

static int count_characters(const char *at, const char *end)
{
    int count = 0;
    for (; at < end; at = next_character(at, end))
        count++;
    return count;
}

static const char *skip_characters(const char *at, const char *end, int count)
{
    for (; at < end && count > 0; count--)
        at = next_character(at, end);
    return at;
}

/* The daemon's own locale is "C", in which only ASCII has a width. */
static int character_width(uint32_t code_point)
{
    locale_t utf8 = code_point < 0x80 ? NULL : newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (!utf8)
        return 1;
    locale_t previous = uselocale(utf8);
    int width = wcwidth((wchar_t)code_point);
    uselocale(previous);
    freelocale(utf8);
    return width < 0 ? 1 : width;
}

/* Gives the columns that it filled. A tab is one space, since tab stops vary. */
static int append_printable(struct text *out, const char *at, const char *end)
{
    int width = 0;
    for (; at < end; at = next_character(at, end)) {
        uint32_t code_point;
        size_t length = utf8_decode(at, end, &code_point);
        if (length == 0 || code_point < ' ' || (code_point >= 0x7f && code_point < 0xa0)) {
            text_append(out, *at == '\t' ? " " : "?", 1);
            width++;
        } else {
            text_append(out, at, length);
            width += character_width(code_point);
        }
    }
    return width;
}

struct source_line {
    int number;
    const char *start, *end; /* without its line break */
};

static struct source_line line_around(const char *start, const char *end, const char *place)
{
    struct source_line line = {1, start, place};
    for (const char *at = start; at < place; at++) {
        if (*at == '\n') {
            line.number++;
            line.start = at + 1;
        }
    }
    while (line.end < end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    return line;
}

void script_point_at(const char *text, size_t length, int offset, const char *message,
                     struct text *out)
{
    const char *start = utf8_skip_mark(text, text + length);
    const char *place = MAX(start, text + MIN((size_t)offset, length));
    if (place > start && place[-1] == '\r')
        place--;
    struct source_line line = line_around(start, text + length, place);
    int before = count_characters(line.start, place);
    const char *first = skip_characters(line.start, place, before - SHOWN_BEFORE);
    const char *last =
        skip_characters(place, line.end, SHOWN_AFTER + MAX(SHOWN_BEFORE - before, 0));
    const char *lead = first > line.start ? clipped : "";

    text_printf(out, "line %d, column %d: %s\n%s%s", line.number, before + 1, message, indent,
                lead);
    int width = (int)strlen(lead) + append_printable(out, first, place);
    append_printable(out, place, last);
    text_printf(out, "%s\n%s%*s^", last < line.end ? clipped : "", indent, width, "");
}
