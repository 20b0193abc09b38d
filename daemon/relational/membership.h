/* Whether each element is among some values. It is a semi join, so the work grows with the sum of
 * the two sizes. */
#pragma once

#include "tensor/tensor.h"

/* A bool for each element of `x`, with its nulls and pending filter. `values` have any shape, and a
 * dtype that compares with x's. A null or NaN among them equals nothing. Reads sizes back. `what`
 * names the operation in an error. */
struct tensor membership_test(struct graph *g, struct tensor x, struct tensor values,
                              const char *what);
