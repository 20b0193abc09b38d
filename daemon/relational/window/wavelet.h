/* A wavelet matrix: it finds the k-th smallest of any range of small integers, or counts those
 * below a bound, in a step for each of their bits and however long the range is. */
#pragma once

#include "relational/row_ranges.h"

struct wavelet {
    int n_bits;
    /* For each bit, the running count of the values in which it is 0, when they are in stable order
     * of their higher bits reversed. */
    struct node **zeros;
};

/* `values` are i64 on one axis, from 0 to `highest`. */
struct wavelet wavelet_build(struct graph *g, struct node *values, int64_t highest);
/* The value that each range would have at its i64 place if sorted; any value past its end. */
struct node *wavelet_select(struct graph *g, struct wavelet wavelet, struct row_ranges ranges,
                            struct node *places);
/* How many values of each range are below its i64 bound, which is from 0 to `highest`. */
struct node *wavelet_count_below(struct graph *g, struct wavelet wavelet, struct row_ranges ranges,
                                 struct node *bounds);
