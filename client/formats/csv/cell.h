/* What the text of one cell can mean. The reader infers types with this, and the writer quotes by
 * it, which is why output reads back as it was. */
#pragma once

#include <gpuc.h>

#include "formats/csv/number.h"
#include "formats/csv/time.h"
#include "formats/element.h"

unsigned cell_parse_bool(struct byte_span text, struct cell_format format, uint64_t *bits);

/* Gives the element's bits, unless the text does not fit. */
static inline unsigned cell_parse(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    if (type_is_numeral(format.type))
        return cell_parse_number(text, format, bits);
    if (format.type == GPUC_DURATION || format.type == GPUC_TIME)
        return cell_parse_clock(text, format, bits);
    return (format.type == GPUC_BOOL ? cell_parse_bool : cell_parse_time)(text, format, bits);
}

struct byte_span cell_trim_spaces(struct byte_span text);

/* The text without spaces, no-break spaces or padding NULs around it. */
static inline struct byte_span cell_trim(struct byte_span text)
{
    bool is_bare = text.size == 0 || ((signed char)text.bytes[0] > ' ' &&
                                      (signed char)text.bytes[text.size - 1] > ' ');
    return is_bare ? text : cell_trim_spaces(text);
}

enum {
    CELL_NA = 0, /* the position of NA among the null words */
    CELL_NULL_WORDS = 8
};

extern const char *const cell_null_words[CELL_NULL_WORDS];

/* The position of the text among the null words, or -1. */
int cell_find_null_word(struct byte_span text);
/* Empty or a null word. */
bool cell_is_null(struct byte_span text);
/* "-", "None" and the like: a null unless its column is text. */
bool cell_is_placeholder(struct byte_span text);
/* "-" or "--". A first row of these stands for units. */
bool cell_is_dashes(struct byte_span text);

enum cell_kind {
    CELL_MISSING, /* a null or a placeholder */
    CELL_WORD,
    CELL_BOOL,
    CELL_YEAR, /* an integer that could be one */
    CELL_INTEGER,
    CELL_FRACTION,
    CELL_TIME,
    CELL_KIND_COUNT
};

enum cell_kind cell_classify(struct byte_span text);
/* Not a null, number, date or bool in any style. */
bool cell_is_word(struct byte_span text);

/* How a number would look as a version. */
enum version_form {
    VERSION_POSSIBLE,  /* 3.11, or no decimals at all */
    VERSION_ONE_DIGIT, /* 3.9 */
    VERSION_LAST_ZERO, /* 3.10 */
    VERSION_UNLIKELY   /* -3.1, 3.05 or 3.125 */
};

enum version_form cell_version_form(struct byte_span text);
/* Whether a bare date is followed by a cell that is its time of day. */
bool row_splits_timestamp(const struct csv_row *row);
/* "# a", as NumPy starts a header, but not "# of items". */
bool cell_is_marked_name(struct byte_span text);
/* Whether a word would be split or trimmed if it stood without quotes. */
bool cell_needs_quotes(struct byte_span text);
