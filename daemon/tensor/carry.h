/* Carrying objects out of a scope that is about to end, such as an iteration of a loop. */
#pragma once

#include "tensor/object.h"

/* A copy in the current scope, in which those nodes, now realized, are replaced by their memory.
 * Objects carried under one `g->visit` keep sharing the nodes that they shared. */
struct object object_carry(struct graph *g, struct object object, uint64_t first_id);
