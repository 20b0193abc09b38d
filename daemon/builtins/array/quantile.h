/* What quantiles mean, whichever way the values are grouped. */
#pragma once

#include "interp/builtin.h"

/* What to give where a quantile falls between two values. */
enum quantile_method {
    QUANTILE_LINEAR,
    QUANTILE_LOWER,
    QUANTILE_HIGHER,
    QUANTILE_NEAREST,
    QUANTILE_MIDPOINT,
};

enum quantile_method quantile_method(struct graph *g, const struct builtin_call *call);

/* An argument `q` as f64. Using one that is not between 0 and 1 fails the request. */
struct node *quantile_fractions(struct graph *g, struct object given);
/* The quantiles of runs along the last axis of `sorted`, as f64 if the method interpolates. Each
 * run has `counts` values from `starts` (NULL for 0), which is in range even if there are none.
 * Those two and `fractions` are broadcast together. */
struct node *quantile_of_runs(struct graph *g, struct node *sorted, struct node *starts,
                              struct node *counts, struct node *fractions,
                              enum quantile_method method);
