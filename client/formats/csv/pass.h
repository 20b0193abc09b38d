/* Checks a file's rows and stores them in columns. Each batch of rows is stored a column at a time,
 * in a loop that is made for the column's type. */
#pragma once

#include "formats/csv/file.h"

struct csv_pass {
    struct csv_column **columns; /* the table's, or drafts of them */
    size_t n_columns;
    int64_t row;           /* the next, counted over all the files */
    int64_t n_wanted_rows; /* the scan is done after so many */
    const struct csv_file *file;
    struct csv_scan scan;
    struct csv_findings findings; /* in this file */
};

/* Readies `scan` for the rows of a file. The first four fields are the caller's. */
void csv_pass_start(struct csv_pass *pass, const struct csv_file *file);
