/* A cell of a CSV file, and the ways in which its text can be read as a value. */
#pragma once

#include <gpuc.h>

#include "formats/element.h"

enum {
    /* "Padded" text is followed by this many readable bytes, so that it can be loaded in words. */
    CSV_PADDING_BYTES = 64
};

struct csv_cell {
    struct byte_span text; /* padded; trimmed, unless it was quoted */
    bool quoted;
};

struct csv_row {
    int64_t line;   /* where it starts, from 1 */
    size_t n_cells; /* 0 for a blank line */
    const struct csv_cell *cells;
    int64_t last_line;
};

/* People write numbers and dates in two ways each. */
enum style {
    STYLE_UNKNOWN,
    STYLE_POINT,       /* 1,234.5 */
    STYLE_COMMA,       /* 1.234,5 */
    STYLE_DAY_FIRST,   /* 31/01/2020 */
    STYLE_MONTH_FIRST, /* 01/31/2020 */
    STYLE_COUNT
};

/* A fit tells whether a cell fits a format, and what it shows about the style of its column. It is
 * one of these, with the FIT_DOUBT of each doubt that the cell raises. */
enum {
    FIT_NONE = 0,
    FIT_EITHER_STYLE = 1, /* means the same in the other style */
    FIT_AMBIGUOUS = 2,    /* means something else in the other style */
    FIT_PROVEN = 4        /* means nothing in the other style */
};

/* Why the value that was read may not be the one that was meant. */
enum doubt {
    /* Parsing a cell raises these. */
    DOUBT_NAN,         /* nan, as gpuc writes it */
    DOUBT_NAN_WORD,    /* NaN or Nan */
    DOUBT_INF_WORD,    /* INF or Infinity */
    DOUBT_PLUS,        /* +44 */
    DOUBT_PHONE,       /* +4930123456 */
    DOUBT_ZEROS,       /* 007, in a format that is forced */
    DOUBT_POINTS,      /* 100.200.300 */
    DOUBT_EXPONENT,    /* 12E3 */
    DOUBT_DIGITS,      /* more than an f64 keeps */
    DOUBT_SHORT_YEAR,  /* 4/15/55 */
    DOUBT_VERSION,     /* 2020.1.3 */
    DOUBT_ZONE,        /* 09:30-05:00 */
    DOUBT_NANOSECONDS, /* 09:30:00.123456789 */
    /* A column raises these. */
    DOUBT_PLACEHOLDER,   /* ? among numbers, read as null */
    DOUBT_DECIMAL_COMMA, /* 1,2 with no semicolons around it */
    DOUBT_LAST_ZERO,     /* 3.10 beside 3.9 */
    DOUBT_QUOTED_NUMBER, /* "12" read as a number */
    DOUBT_QUOTED_TEXT,   /* "12" read as text */
    DOUBT_PHONE_TEXT,
    DOUBT_POINTS_TEXT,
    DOUBT_NA_TEXT,
    DOUBT_NULL_WORD, /* NA among words, read as null */
    DOUBT_WORD_TEXT, /* a few words made a column of values text */
    DOUBT_COUNT
};

#define FIT_DOUBT(doubt) (8U << (doubt))

/* A way to read a cell. */
struct cell_format {
    gpuc_type type; /* not GPUC_STR */
    enum style style;
    bool forced;              /* the user chose the type, so 007 is a number and 12.0 an integer */
    uint8_t precision, scale; /* of a decimal */
};

enum {
    CELL_WORDS = 2 /* of 64 bits, in the widest element; only a decimal has more than one */
};

static inline void cell_store(void *elements, size_t size_bytes, int64_t index,
                              const uint64_t bits[CELL_WORDS])
{
    if (size_bytes == sizeof(gpuc_decimal))
        ((gpuc_decimal *)elements)[index] = (gpuc_decimal){bits[0], (int64_t)bits[1]};
    else
        element_store(elements, size_bytes, index, bits[0]);
}
