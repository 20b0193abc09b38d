/* Builds a small table, column by column, in a zeroed dataset. */
#pragma once

#include "formats/dataset.h"

gpuc_status table_begin(struct dataset *table, size_t most_columns, struct failure *err);
/* Gives the new column's zeroed elements, `width` in each row or, for 0, on one axis. NULL when out
 * of memory. */
void *table_add_column(struct dataset *table, const char *name, gpuc_type type, size_t rows,
                       int width);
/* A str column. Its dictionary holds only the strings that it uses. */
gpuc_status table_add_strings(struct dataset *table, const char *name, const char *const *strings,
                              size_t rows, struct failure *err);
/* NULL if there is no such column, or `table` is NULL or an array. */
const gpuc_array *table_column(const gpuc_value *table, const char *name);
