/* Passes the rows of a file, or of a flag's value, through the splitter. */
#pragma once

#include "formats/codec.h"
#include "formats/csv/split.h"

struct csv_scan {
    struct csv_dialect dialect;
    /* Gets up to CSV_BATCH_ROWS rows, which last until it returns. */
    gpuc_status (*on_rows)(struct csv_scan *scan, const struct csv_row *rows, size_t n_rows,
                           struct failure *err);
    void *context;
    bool done;           /* on_rows sets this to hear of no more rows */
    int64_t failed_line; /* on_rows sets this when it fails */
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
bool csv_list_holds(const struct csv_list *list, struct byte_span text);
/* The character that --delimiter names, or `fallback` if `flag` is NULL. */
gpuc_status csv_delimiter_parse(const char *flag, char fallback, char *delimiter,
                                struct failure *err);
/* What the flags ask for, with `usual` as the delimiter if they name none. */
gpuc_status csv_dialect_parse(const struct format_options *options, char usual,
                              struct csv_dialect *dialect, struct failure *err);
