/* Ranges of consecutive rows, which may overlap, and reductions of each. A range's result is made
 * from its own rows alone, so a huge value or a NaN never reaches another's. The work for a range
 * is bounded, however long it is. */
#pragma once

#include "tensor/tensor.h"

struct row_ranges {
    struct node *starts, *ends; /* i64, with 0 <= start <= end <= the number of rows */
    int64_t longest;            /* none is longer */
};

enum {
    SUMMARY_MAX_PARTS = 8
};

/* What is kept of each of some sets of rows, such as their sum. The parts have one shape. */
struct summary {
    struct node *parts[SUMMARY_MAX_PARTS];
};

struct summarizer {
    int n_parts;
    struct summary empty; /* of no rows; scalars */
    /* The summary of two sets together. They are joined in no particular order. */
    struct summary (*join)(struct graph *g, const struct summarizer *summarizer, struct summary a,
                           struct summary b);
};

/* The summary of each range, from that of each row. Those are read many times, so they should be
 * in memory or cheap to compute. */
struct summary row_ranges_summarize(struct graph *g, struct row_ranges ranges,
                                    const struct summarizer *summarizer, struct summary rows);
/* As node_reduce, of each range of `values`, which have one axis. Not for argmin and argmax. */
struct node *row_ranges_reduce(struct graph *g, struct row_ranges ranges, enum reduce_op op,
                               struct node *values, struct node *predicate);
/* From a running sum, the sum of the elements before each of the i64 `places`. */
struct node *sum_before(struct graph *g, struct node *running, struct node *places);

/* How many binary digits a number has that is not negative. */
static inline int bit_length(int64_t number)
{
    return number ? 64 - __builtin_clzll((uint64_t)number) : 0;
}
