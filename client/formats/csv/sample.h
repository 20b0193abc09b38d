/* The first rows of a file in outline, as split by the delimiter that suits them best. */
#pragma once

#include "formats/csv/cell.h"
#include "formats/csv/scan.h"

enum {
    CSV_SAMPLE_ROWS = 100
};

struct row_summary {
    int64_t line;
    size_t n_cells;
    size_t n_filled;
    size_t n_words;
    uint64_t kinds[CELL_KIND_COUNT]; /* for each kind, a bit for each of the first 64 cells */
    bool starts_empty;
    bool starts_quoted;
    bool ends_filled;
    bool follows_gap;    /* an empty row is right above it */
    bool has_bare_words; /* without quotes, that is */
    bool has_bare_values;
    bool is_comment; /* it starts with "# " or "##" */
    bool has_marked_name;
    bool splits_timestamp;
    bool is_labelled;    /* its first cell ends in a colon, as in "Source:,survey" */
    bool counts_columns; /* it is ",0,1,2", as pandas heads columns that have no names */
};

/* Rows that hold nothing are left out. */
struct csv_sample {
    struct csv_dialect dialect;
    int64_t n_skipped_lines;
    struct row_summary rows[CSV_SAMPLE_ROWS];
    size_t n_rows;
    size_t n_comments; /* at the top, and above some other row */
    size_t n_words;
    size_t width;      /* the commonest number of cells above one; else 1 */
    size_t n_agreeing; /* how many rows below the comments have that width */
    bool quotes_all_text;
    bool in_gap;
};

/* Takes a sample that is zeroed but for its first two fields, and gives it at least one row. The
 * dialect changes if another suits the rows better, unless --delimiter chose it. */
gpuc_status csv_sample_take(const struct reading *reading, struct csv_sample *sample,
                            struct failure *err);
/* A bit for each column that has a cell of that kind in a row from `first` on. */
uint64_t csv_sample_columns(const struct csv_sample *sample, size_t first, enum cell_kind kind);
