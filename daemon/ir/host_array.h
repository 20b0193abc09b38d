/* Arithmetic on shapes, on the host. A small array that is made of written numbers alone is worked
 * out while tracing, by the reference that devices are held to, so using it as a size reads nothing
 * back. */
#pragma once

#include "ir/node.h"

/* The node's elements in row-major order. NULL if it depends on a device's memory or on a free
 * number, if it is large, or if a check fails: that error belongs to whatever uses the value. */
const union scalar *node_evaluate(struct graph *g, const struct node *node);
/* A scalar in the shape of a node of one element, if that can be evaluated; else the node. */
struct node *node_simplify(struct graph *g, struct node *node);
