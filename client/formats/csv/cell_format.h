/* A cell of a CSV file, and the ways in which its text can be read as a value. */
#pragma once

#include <gpuc.h>

#include "formats/utf8.h"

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

/* Whether a cell fits a format, and what it shows about the style of its column. */
enum fit {
    FIT_NONE,
    FIT_EITHER_STYLE, /* means the same in the other style */
    FIT_AMBIGUOUS,    /* means something else in the other style */
    FIT_PROVEN        /* means nothing in the other style */
};

/* A way to read a cell. */
struct cell_format {
    gpuc_type type; /* not GPUC_STR */
    enum style style;
    bool forced; /* the user chose the type, so 007 is a number and 12.0 an integer */
};
