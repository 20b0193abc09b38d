/* The covariance and the correlation of two arrays of numbers, over the pairs that have no null. */
#pragma once

#include "tensor/aggregate.h"

/* For each group, in f64: how many pairs it has, and the sums of the products of their deviations
 * from the means. */
struct comoments {
    struct node *count, *xy, *xx, *yy;
};

/* Numbers as f64, which the functions below take. `what` names them in an error. */
struct tensor comoments_operand(struct graph *g, struct tensor x, const char *what);
/* `x` and `y` have one shape and one pending filter. Takes two passes. */
struct comoments comoments_by_group(struct graph *g, const struct grouping *grouping,
                                    struct tensor x, struct tensor y);

/* Both are f64, and null over no pairs. A covariance needs neither `xx` nor `yy`. A correlation is
 * NaN where either side is constant. */
struct tensor comoments_covariance(struct graph *g, struct comoments moments, double ddof);
struct tensor comoments_correlation(struct graph *g, struct comoments moments);
/* Such a result in the type that it has for operands of these dtypes. */
struct tensor comoments_result(struct graph *g, struct tensor result, struct dtype x,
                               struct dtype y);
