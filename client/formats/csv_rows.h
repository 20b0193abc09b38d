/* Delimited text as rows of cells, with line numbers. libcsv does the splitting, except of a whole
 * line with no quote, which is cut at its delimiters in place at several times the speed. */
#pragma once

#include "formats/format.h"
#include "formats/utf8.h"

struct csv_cell {
    struct span text; /* trimmed, unless it was quoted */
    bool quoted;
};

struct csv_row {
    int64_t line;   /* where it starts, from 1 */
    size_t n_cells; /* 0 for a blank line */
    const struct csv_cell *cells;
};

struct csv_scan {
    char delimiter;
    /* The row lasts until this returns. */
    gpuc_status (*on_row)(struct csv_scan *scan, const struct csv_row *row, struct failure *err);
    void *context;
    bool done;            /* on_row sets this to hear of no more rows */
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
