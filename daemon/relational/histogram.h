/* Counting values by the bin that they fall in. */
#pragma once

#include "tensor/tensor.h"

/* `n_bins` + 1 edges of the float `type`, evenly spaced between two f64 scalars, which are moved
 * half a unit apart each way if they are equal. Fails the request unless both are finite. */
struct node *histogram_even_edges(struct graph *g, struct node *low, struct node *high,
                                  int64_t n_bins, enum type type);
/* How many of `x`, on one axis, lie from each edge up to the next, or up to and including the last.
 * `edges` are at least two, settled and of x's dtype, and fail the request if they descend or one
 * is null. `weights` are as for count_bins. */
struct tensor histogram_count(struct graph *g, struct tensor x, struct tensor edges,
                              const struct tensor *weights);
