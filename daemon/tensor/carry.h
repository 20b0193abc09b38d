/* Carrying objects out of a scope that is about to end, such as an iteration of a loop. */
#pragma once

#include "tensor/object.h"

/* One move into the current scope. The objects that it carries go on sharing the nodes that they
 * shared. */
struct scope_carry {
    uint64_t first_id;        /* older nodes outlive the scope, and stay as they are */
    struct node_table copies; /* starts zeroed */
};

/* A copy in the current scope, in which each node from `first_id` on, which must be realized, is
 * replaced by its memory. */
struct object object_carry(struct graph *g, struct object object, struct scope_carry *carry);

/* What has replaced a node that was carried. */
static inline struct node *carried_copy(const struct scope_carry *carry, const struct node *node)
{
    return node_table_find(&carry->copies, node->id)->pointer;
}
