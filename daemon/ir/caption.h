/* What the plan of a dry run says of a node: its name, and which of its sizes are estimates. */
#pragma once

#include "ir/node.h"

/* In the root scope. */
struct node_caption {
    const char *name;      /* of the first variable or column to hold it, or NULL */
    const char *type_name; /* as that has it */
    int step;              /* that wrote it, from 1; or 0 */
    unsigned estimated_axes;
};

/* NULL if it has none. */
const struct node_caption *node_caption_find(const struct node *node);
struct node_caption *node_caption_add(struct graph *g, const struct node *node);
/* For a node that has just been made. */
void node_inherit_estimates(struct graph *g, const struct node *node);
/* For a node that takes the place of `from` in another scope. */
void node_copy_caption(struct graph *g, const struct node *to, const struct node *from);
/* Whether a size in the work that makes `node` is an estimate. This goes by equal sizes, which is
 * right but for coincidences, so it is for plans only. */
bool node_size_is_estimate(const struct graph *g, const struct node *node, int64_t size);
