/* How the node_*.c files make a node. */
#pragma once

#include "ir/primitives.h"

/* Gives the node that `draft` describes by its kind, type, shape, inputs and what it does with
 * them: an equal one of this scope if its kind is shared, or else a new one. A draft without a
 * device gets that of its inputs. */
struct node *node_make(struct graph *g, const struct node *draft);
