/* Variances and covariances of ranges of rows, in one pass. */
#pragma once

#include "relational/row_ranges.h"
#include "tensor/covariance.h"

/* `x` and `y` are f64 with one axis, and may be the same. Without `needs_squares`, the result lacks
 * `xx` and `yy`. */
struct comoments range_moments(struct graph *g, struct row_ranges ranges, struct tensor x,
                               struct tensor y, bool needs_squares);
