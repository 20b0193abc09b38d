/* Windows that slide over neighbouring axes of an array, for convolutions and pools. */
#pragma once

#include "ir/primitives.h"
#include "ops/windows.h"

/* Every window of `x`, whose axes from `first_axis` on are those that they slide along. Those axes
 * then number the windows, and new last axes the taps. Padding repeats the nearest element, if any.
 */
struct node *node_unfold(struct graph *g, struct node *x, int first_axis,
                         const struct windows *windows);
/* Bools that broadcast to that, and are false for padding; NULL if there is none. */
struct node *node_unfold_inside(struct graph *g, const struct node *x, int first_axis,
                                const struct windows *windows);

/* The cross-correlation of x[batch, sizes..., channels], padded with zeros, and
 * weights[groups, filters, taps..., channels / groups], as [batch, counts..., groups * filters]. */
struct node *node_convolve(struct graph *g, struct node *x, struct node *weights,
                           const struct windows *windows, enum precision precision);
