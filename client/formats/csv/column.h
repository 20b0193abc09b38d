/* One column as it is read. It keeps elements, never the file's text, under the first format that
 * has fitted every cell so far. A cell that does not fit moves it on to a later format and leaves
 * the rows above stale, to be read again; so the type is inferred from the whole file, in little
 * more memory than the result. */
#pragma once

#include "formats/csv/cell.h"
#include "formats/csv/layout.h"
#include "formats/dictionary.h"

/* A cell to name in a message. Line 0 means none. */
struct cited_cell {
    int64_t line;
    struct excerpt text;
};

struct csv_column {
    const char *name;
    bool is_unnamed; /* by the file, as a column of row names is */
    bool is_selected;
    gpuc_type forced_type;      /* by --types, or GPUC_TYPE_NONE */
    bool excluded[STYLE_COUNT]; /* by flags, or by what other columns prove */

    size_t candidate; /* the position of `format` among those that a column tries */
    struct cell_format format;
    gpuc_type value_type; /* that of the last format other than text */
    size_t element_bytes;
    int64_t n_rows;
    int64_t n_stale_rows;  /* how many of the first rows the next pass must read again */
    int64_t n_wanted_rows; /* how many of the first rows this pass stores */
    struct byte_buffer data;
    struct byte_buffer validity;
    struct dictionary_builder dictionary;

    bool saw_cell;      /* some cell was more than a bare null */
    bool saw_unquoted;  /* some cell fitted a format, and no quotes marked it as text */
    bool is_proven;     /* some cell ruled out the opposite style */
    bool keeps_na;      /* NA is a code here, and not a null */
    bool starts_quoted; /* the first value has quotes that it does not need */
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

/* Call once the first five fields are set and the rest are zero. */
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
 * `proven` tells which styles any column has proved. */
gpuc_status csv_column_resolve(struct csv_column *column, const bool proven[STYLE_COUNT],
                               struct failure *err);
/* Hands the elements to the dataset. */
gpuc_status csv_column_finish(struct csv_column *column, struct dataset *dataset, gpuc_array *array,
                              struct failure *err);
void csv_column_fini(struct csv_column *column);

/* The other decimal mark, or the other order of day and month. */
enum style style_opposite(enum style style);
