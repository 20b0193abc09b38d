/* Quantiles: each group of values is sorted, and two of them are interpolated in f64. */
#pragma once

#include "tensor/tensor.h"

/* What to give where a quantile falls between two values. */
enum quantile_method {
    QUANTILE_LINEAR,
    QUANTILE_LOWER,
    QUANTILE_HIGHER,
    QUANTILE_NEAREST,
    QUANTILE_MIDPOINT,
};

/* Settled f64 fractions as the functions below take them: using one that is null or not between 0
 * and 1 fails the request. */
struct node *quantile_check_fractions(struct graph *g, struct tensor fractions);

/* The quantiles along `axes` of a settled tensor of numbers, skipping nulls. The result has a row
 * for each fraction, and a column for each position along the other axes. */
struct tensor quantile_along_axes(struct graph *g, struct tensor x, unsigned axes,
                                  struct node *fractions, enum quantile_method method);

/* The quantiles of runs along the last axis of `sorted`, as f64 if the method interpolates. Each
 * run has `counts` values from `starts` (NULL for 0), which is in range even if there are none.
 * Those two and `fractions` are broadcast together. */
struct node *quantile_of_runs(struct graph *g, struct node *sorted, struct node *starts,
                              struct node *counts, struct node *fractions,
                              enum quantile_method method);

/* Groups of values, however they are held. */
struct ranked_values {
    /* The value that each group would have at an i64 place if it were sorted. */
    struct node *(*at)(struct graph *g, const struct ranked_values *values, struct node *places);
};

/* As quantile_of_runs, of such groups. One that is empty is asked for place 0. */
struct node *quantile_of_ranked(struct graph *g, const struct ranked_values *values,
                                struct node *counts, struct node *fractions,
                                enum quantile_method method);
