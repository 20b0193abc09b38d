/* Finding a column by its name, in constant time if the table has been indexed. */
#pragma once

#include "tensor/tensor.h"

/* The column's number, or -1. */
int table_find_column(struct table table, const char *name);

/* The table with an index in the current scope, unless it has one or is too narrow to need one.
 * An index serves the array of names that it was made for, and is ignored with any other. */
struct table table_indexed(struct graph *g, struct table table);
/* The same for a table whose names have room for `room` columns. */
struct table table_indexed_with_room(struct graph *g, struct table table, int room);
/* Enters the last column, which was put in that room. */
void table_index_last(struct table table);
