/* One column as it is read. It keeps elements, never the file's text, under the first spelling that
 * has fitted every cell so far. A cell that does not fit moves it on to a later spelling and leaves
 * the rows above stale, to be read again; so the type is inferred from the whole file, in little
 * more memory than the result. */
#pragma once

#include "formats/csv/cell.h"
#include "formats/csv/layout.h"
#include "formats/dictionary.h"

/* A cell to name in a message. Line 0 means none. */
struct witness {
    int64_t line;
    struct excerpt text;
};

struct csv_column {
    const char *name;
    bool is_selected;
    gpuc_type forced_type;      /* by --types, or GPUC_TYPE_NONE */
    bool excluded[STYLE_COUNT]; /* by flags, or by what other columns prove */

    size_t rung; /* of the ladder of spellings */
    struct spelling spelling;
    size_t element_bytes;
    int64_t n_rows;
    int64_t n_stale_rows;  /* at the top, for the next pass */
    int64_t n_wanted_rows; /* at the top, for this pass */
    struct byte_buffer data;
    struct byte_buffer validity;
    struct dictionary_builder dictionary;

    bool saw_cell;     /* that is not plainly null */
    bool saw_unquoted; /* a value that fitted a spelling, and was not marked as text */
    bool is_proven;    /* to be in its style */
    struct witness doubt;
    struct witness misfit; /* made it text */
};

/* Call once the first four fields are set and the rest are zero. */
void csv_column_start(struct csv_column *column);
/* Stores the cell at `index` of each row. `first` numbers the first, and is stale or the next.
 * `*n_rows` is cut down to the position of a row that fails. */
gpuc_status csv_column_store(struct csv_column *column, const struct csv_layout *layout,
                             int64_t first, const struct csv_row *rows, size_t *n_rows,
                             size_t index, struct failure *err);
/* Once no row is stale: settles what only the whole file shows, which may make all rows stale.
 * `proven` tells which styles any column has proved. */
gpuc_status csv_column_settle(struct csv_column *column, const bool proven[STYLE_COUNT],
                              struct failure *err);
/* Hands the elements to the dataset. */
gpuc_status csv_column_finish(struct csv_column *column, const struct reading *reading,
                              gpuc_array *array, struct failure *err);
void csv_column_fini(struct csv_column *column);

enum style style_rival(enum style style);
