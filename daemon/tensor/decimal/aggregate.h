/* Exact sums and extremes of decimals, made of a grouping's reductions of 64 bits. */
#pragma once

#include "tensor/aggregate.h"

/* Of the values where `live` (NULL for all) holds, of which each group has `count`. `kind` is sum,
 * mean, min, max, argmin or argmax, and only the last four use the grouping's `spread`. The result
 * has no nulls. */
struct tensor decimal_aggregate(struct graph *g, const struct grouping *grouping,
                                enum aggregate kind, struct tensor x, struct node *live,
                                struct node *count);
/* The running sum, which skips what is null or filtered out. */
struct tensor decimal_cumsum(struct graph *g, struct tensor x, int axis);
