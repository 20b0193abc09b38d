/* Taking a column's rows by number, where a number may stand for no row (keys/codes.h). */
#pragma once

#include "tensor/tensor.h"

/* Rows that the column's pending filter drops are numbered too, and the result has no filter. With
 * `may_lack`, it is null where there is no row; otherwise it holds anything there. */
struct tensor rows_take(struct graph *g, struct tensor column, struct node *rows, bool may_lack);
/* For each of `n_rows` rows, whether its number is among `rows`. */
struct node *rows_are_used(struct graph *g, struct node *rows, int64_t n_rows);
/* The number that stands for no row, in an integer type. */
struct node *no_row(struct graph *g, enum type type);
/* Each row's number, in row_number_type, tied to `device` if that is not NULL. */
struct node *rows_numbered(struct graph *g, int64_t n_rows, struct device *device);
/* The inverse of a gather: `values` go to the places that `order`, a permutation, names. */
struct node *rows_put_back(struct graph *g, struct node *values, struct node *order);
