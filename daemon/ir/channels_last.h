/* A convolution works on arrays with their channels last, and users have them second. So its result
 * is a marked view of such an array. An element-wise operation or a concatenation of a marked view
 * is done beneath it, and gives another, so that the layers of a network transpose nothing. */
#pragma once

#include "ir/primitives.h"

/* `x` with its last axis second, marked. */
struct node *node_channels_first(struct graph *g, struct node *x);
/* `x` with its second axis last. */
struct node *node_channels_last(struct graph *g, struct node *x);

static inline bool node_lies_channels_last(const struct node *node)
{
    return node->hides_channels_last && !node->memory.buffer;
}
