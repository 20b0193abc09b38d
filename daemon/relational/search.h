/* Binary search in sorted runs of a column, for many values at once. */
#pragma once

#include "relational/order.h"
#include "relational/row_ranges.h"

enum search_side {
    SEARCH_LEFT,  /* before any equal elements */
    SEARCH_RIGHT, /* after them */
};

/* The i64 place in `sorted` at which each of `values` belongs within its range, which has no nulls.
 * Both are words of one dtype, dictionary and direction. The ranges broadcast to the values. */
struct node *search_ranges(struct graph *g, struct order_words sorted, struct row_ranges ranges,
                           struct order_words values, enum search_side side);
/* The same in the whole of a settled column that is in ascending order (order.h), for values of its
 * dtype and dictionary. The result has their nulls and pending filter. */
struct tensor search_sorted(struct graph *g, struct tensor sorted, struct tensor values,
                            enum search_side side);
