/* Delimited text as rows of cells, with line numbers. libcsv does the splitting, except of a whole
 * line whose quotes, if any, simply enclose cells: that is cut in place at several times the speed.
 */
#pragma once

#include "formats/codec.h"
#include "formats/utf8.h"

enum {
    CSV_BATCH_ROWS = 128
};

struct csv_cell {
    struct span text; /* trimmed, unless it was quoted; padded, as text_stream.h has it */
    bool quoted;
};

struct csv_row {
    int64_t line;   /* where it starts, from 1 */
    size_t n_cells; /* 0 for a blank line */
    const struct csv_cell *cells;
};

struct csv_scan {
    char delimiter;
    /* Gets up to CSV_BATCH_ROWS, which last until it returns. */
    gpuc_status (*on_rows)(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err);
    void *context;
    bool done;            /* on_rows sets this to hear of no more rows */
    int64_t failed_line;  /* and this when it fails */
    bool guessed_windows; /* set by the scan: the file was not UTF-8 */
};

/* Goes through the file from its top. A failure's message starts with the line. */
gpuc_status csv_scan_file(const struct reading *reading, struct csv_scan *scan,
                          struct failure *err);

/* Splits the value of a flag at its commas, by the rules of CSV. The items last as long as
 * `dataset`. A NULL `text` has none. */
struct csv_list {
    size_t count;
    char **items;
};
gpuc_status csv_list_parse(const char *text, struct dataset *dataset, struct csv_list *list,
                           struct failure *err);
/* The character that --delimiter names, or `fallback` if `flag` is NULL. */
gpuc_status csv_delimiter_parse(const char *flag, char fallback, char *delimiter,
                                struct failure *err);
