/* The files of one table. Each has a layout of its own, and may have the columns in any order.
 * Columns cite lines that count on from file to file. */
#pragma once

#include "formats/csv/schema.h"

/* What a file's rows show besides their cells. Line 0 means none. */
struct csv_findings {
    int64_t n_empty_rows;    /* left out because they hold only delimiters */
    int64_t units_line;      /* of a first row of dashes */
    int64_t total_line;      /* of the last row, if it starts with "Total" */
    int64_t swallowing_line; /* of the first row whose quotes hold what look like rows */
    bool guessed_windows;    /* the file was not UTF-8 */
};

/* Where a file has the cells of one of the table's columns. */
struct csv_source {
    size_t column;            /* among the selected */
    size_t cell;              /* in a row, or past its end if they are all null */
    struct csv_cell constant; /* unless it is zeroed, the only cell of every row */
};

struct csv_file {
    struct reading reading;
    struct csv_layout layout;
    size_t n_columns, n_named; /* as in a schema */
    bool ends_in_forced_text;
    struct csv_source *sources; /* from left to right */
    size_t n_sources;
    int64_t lines_before;
    struct csv_findings findings;
};

/* Its memory belongs to the dataset. */
struct csv_files {
    struct csv_file *items;
    size_t count;
};

/* Reads the top of each file, and gives the table's schema, which is that of the first. `usual` is
 * the delimiter that the format's name suggests. */
gpuc_status csv_files_init(struct csv_files *files, struct csv_schema *schema,
                           const struct reading *reading, char usual, struct failure *err);
/* The file of a line that a column cites, and its line there. */
const struct csv_file *csv_files_locate(const struct csv_files *files, int64_t *line);
/* Tells of its findings. */
void csv_file_note(const struct csv_file *file);
