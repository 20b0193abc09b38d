/* Reductions of 64-bit values by position, for a device whose atomics have 32 bits. Such a device
 * can add 64-bit integers, and these functions build the other reductions from what it has. */
#pragma once

#include "ir/primitives.h"

/* Whether work on these two nodes will run on such a device. */
bool has_narrow_atomics(const struct graph *g, const struct node *a, const struct node *b);

/* As node_aggregate, with `values` in the shape of `positions`. Each takes two passes. */

/* The REDUCE_MIN or REDUCE_MAX of any 64-bit type. A position with no values gets anything. */
struct node *narrow_atomics_extreme(struct graph *g, enum reduce_op op, struct node *positions,
                                    struct node *values, int64_t count);
/* The sum of f64 values, which is 0.0 for a position with none. */
struct node *narrow_atomics_sum(struct graph *g, struct node *positions, struct node *values,
                                int64_t count);
