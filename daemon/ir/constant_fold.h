/* Arithmetic on plain numbers, on the host. It evaluates the nodes that a device would be given, by
 * the reference that devices are held to, so folding cannot change an answer. */
#pragma once

#include "ir/node.h"

/* Works out a node that is made of scalars alone. False if it is not, if it is large, or if a check
 * fails: that error belongs to whatever uses the value. */
bool node_fold(struct graph *g, const struct node *node, union scalar *value);
/* The same without pinning the result. */
bool node_fold_free(struct graph *g, const struct node *node, struct free_operand *result);
