/* Counting by value. Nulls are not counted, and a pending filter is never applied. */
#pragma once

#include "relational/keys/codes.h"

/* How many different values `x` has, as an i64 scalar. Reads it back. */
struct tensor count_distinct(struct graph *g, struct tensor x);
/* How often each of 0, 1, 2, ... occurs in `x`, which is integers or bools on one axis: at least
 * `min_bins` counts, and as many as its highest value needs. With `weights`, which are numbers with
 * its shape and filter, their f64 sums instead. Reads the highest value back. */
struct tensor count_bins(struct graph *g, struct tensor x, const struct tensor *weights,
                         int64_t min_bins);
/* The same for rows whose bins are known. There may be none. */
struct tensor count_codes(struct graph *g, struct key_codes bins, const struct tensor *weights);
