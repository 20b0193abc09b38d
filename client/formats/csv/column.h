/* One column as it is read. It keeps elements, never the file's text, under the first format that
 * has fitted every cell so far. A cell that does not fit moves it on to a later format and leaves
 * the rows above stale, to be read again; so the type is inferred from all the rows, and none has
 * to stay in memory. */
#pragma once

#include "formats/csv/cell.h"
#include "formats/csv/column_rows.h"
#include "formats/csv/layout.h"

enum {
    VERSION_ROWS = 1000 /* how many are looked at for versions, which parsing does not tell apart */
};

/* A cell to name in a message. Line 0 means none. */
struct cited_cell {
    int64_t line;
    struct excerpt text;
};

/* What a column of 64-bit numbers has been seen to hold. */
enum column_content {
    HOLDS_NEGATIVE = 1,   /* integer */
    HOLDS_NO_ADDRESS = 2, /* an integer whose digits are not those of an IP address */
    HOLDS_FINITE = 4,     /* float */
    HOLDS_WHOLE = 8       /* a float that gpuc would write as 12.0 */
};

struct csv_column {
    const char *name;
    bool is_unnamed; /* by the file, as a column of row names is */
    bool is_selected;
    bool is_spare;    /* it lies past the named ones, and is left out if it holds nothing */
    bool is_appended; /* `forced_type` or `starts_as_text` is by the table, and not by --types */
    bool starts_as_text;
    const struct partition_key *key; /* that gives its cells; NULL if the rows do */
    gpuc_type forced_type;           /* by --types, or GPUC_TYPE_NONE */
    uint8_t precision, scale;        /* of a forced decimal */
    bool excluded[STYLE_COUNT];      /* by flags, or by what other columns prove */

    size_t candidate; /* the position of `format` among those that a column tries */
    struct cell_format format;
    gpuc_type value_type; /* that of the last format other than text */
    int64_t n_rows;
    int64_t n_stale_rows;  /* how many of the first rows the next pass must read again */
    int64_t n_wanted_rows; /* how many of the first rows this pass stores */
    struct column_rows held;

    bool saw_cell;      /* some cell was more than a bare null */
    bool saw_unquoted;  /* some cell fitted a format, and no quotes marked it as text */
    bool is_proven;     /* some cell ruled out the opposite style */
    bool keeps_na;      /* NA is a code here, and not a null */
    bool starts_quoted; /* the first value has quotes that it does not need */
    unsigned contents;  /* the column_content bits of what is stored under this format */
    int64_t first_value_line;
    struct cited_cell first_ambiguous;   /* it would mean something else in the opposite style */
    struct cited_cell first_text;        /* the cell that made the column text */
    struct cited_cell first_placeholder; /* the first that was read as a null */
    struct cited_cell first_nan;

    unsigned version_forms; /* a bit for each version_form of the first cells */
    int64_t last_zero_line; /* where the first VERSION_LAST_ZERO is */

    unsigned doubts;                          /* the FIT_DOUBT bits raised under this format */
    int64_t doubt_lines[DOUBT_COUNT];         /* where each of `doubts` arose */
    int64_t null_word_lines[CELL_NULL_WORDS]; /* where each was first taken for a null, or 0 */
};

/* Call once the fields down to `excluded` are set and the rest are zero. */
void csv_column_start(struct csv_column *column);
/* Stores the cell at `index` of each row. `first` is the number of rows[0] in the column.
 * `*n_rows` is cut down to the position of a row that fails. */
gpuc_status csv_column_store(struct csv_column *column, const struct csv_layout *layout,
                             int64_t first, const struct csv_row *rows, size_t *n_rows,
                             size_t index, struct failure *err);
/* Makes all rows stale, to be read again as text. */
gpuc_status csv_column_make_text(struct csv_column *column, struct failure *err);
/* Does nothing if the column has that doubt already. */
void csv_column_doubt(struct csv_column *column, enum doubt doubt, int64_t line);
/* Once no row is stale: decides what only the whole file shows, which may make all rows stale.
 * `proven` tells which styles any column has proved. GPUC_E_INVALID is about `first_ambiguous`. */
gpuc_status csv_column_resolve(struct csv_column *column, const bool proven[STYLE_COUNT],
                               struct failure *err);

/* A draft of a column takes some later rows on another thread. It has the column's format, knows
 * nothing else, and counts its rows from VERSION_ROWS. This starts one anew, in its own memory. */
void csv_column_draft(struct csv_column *draft, const struct csv_column *model);
/* Whether merging a draft of the same format would be the same as storing its cells. */
bool csv_column_can_merge(const struct csv_column *column, const struct csv_column *draft);
/* Makes the draft's `n_rows` those from `first` on. Its lines are `line_shift` too low. */
gpuc_status csv_column_merge(struct csv_column *column, const struct csv_column *draft,
                             int64_t first, int64_t n_rows, int64_t line_shift,
                             struct failure *err);

/* The other decimal mark, or the other order of day and month. */
enum style style_opposite(enum style style);
