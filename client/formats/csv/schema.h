/* A file's columns: their names, and what the flags ask of each. */
#pragma once

#include "formats/csv/column.h"

/* Its memory belongs to the dataset. */
struct csv_schema {
    struct csv_column *columns; /* one for each cell of the first row, then the keys' */
    size_t n_columns;           /* without the keys' */
    size_t n_keys;
    size_t n_named; /* later columns have no name, as when every line ends in a delimiter */
    struct csv_column **selected; /* in the order of the table */
    size_t n_selected;
};

/* `first` is the header, or the first row of data if there is none. */
gpuc_status csv_schema_init(struct csv_schema *schema, const struct reading *reading,
                            const struct csv_layout *layout, const struct csv_row *first,
                            struct failure *err);
/* NULL if there is no such column. */
struct csv_column *csv_schema_find(const struct csv_schema *schema, const char *name);
void csv_schema_fini(struct csv_schema *schema);
