/* Finding a table's columns and making tables from them. */
#pragma once

#include "tensor/column_index.h"
#include "tensor/object.h"

/* As table_find_column, but the error for a name that it lacks lists those that it has. */
int table_require_column(struct graph *g, struct table table, const char *name);
/* A name that two of its columns have, or NULL. */
const char *table_find_repeat(struct graph *g, struct table table);
/* Gives `table` a copy of its columns, which the caller may change until it passes it on. */
struct tensor *table_edit(struct graph *g, struct table *table);
/* The columns that a list of strings names, in its order. */
struct table table_select(struct graph *g, struct table table, struct list names);
/* A table of `columns`, which it changes to have the rows of number `model`, and one filter and
 * device. Scalars are repeated. */
struct table table_align(struct graph *g, const char *const *names, struct tensor *columns,
                         int count, int model);
/* As tensor_settle and tensor_take_rows, of each column. Only those that are used are moved. */
struct table table_settle(struct graph *g, struct table table);
struct table table_take_rows(struct graph *g, struct table table, struct node *rows);
/* Reads the count back if a filter is pending. */
int64_t table_row_count(struct graph *g, struct table table);

/* t.name, and what `t` becomes by t.name = value. */
struct object object_field(struct graph *g, struct object base, const char *name);
struct object object_with_field(struct graph *g, struct object base, const char *name,
                                struct object value);
/* As object_with_field, in place. `*room` is the capacity of the table's arrays if nothing else
 * sees them. If it is 0 they are copied first, so a run of changes costs one copy. Gives whether
 * other columns may have changed too. */
bool table_set_column(struct graph *g, struct table *table, int *room, const char *name,
                      struct tensor column);
/* For messages: t.fare, or t["Body Mass"] for a name that needs it. */
const char *column_text(struct graph *g, const char *name);
