/* What a gradient can be taken with respect to.
 *
 * Equal nodes are shared and views of views are merged, so a node alone does not say which uses are
 * those of one variable. In a request that mentions grad, each float array that is given to a
 * variable is therefore labelled (node_label) with a number of its own. Stored and carried arrays
 * need no label, since nothing bypasses them. */
#pragma once

#include <string.h>

#include "tensor/carry.h"

#define LABEL_CONSTANT INT64_MIN /* no gradient passes it */

enum {
    MAX_UNROLLED_ITERATIONS = 1024
};

static inline bool name_is_grad(const char *name)
{
    return strcmp(name, "grad") == 0;
}

/* The number of the variable that the node is, or 0. Those of stored arrays are negative, and the
 * others are an id from when they were made. */
int64_t node_variable(const struct node *node);
/* These change nothing unless the request differentiates. */
struct node *node_new_variable(struct graph *g, struct node *node);
struct node *node_constant(struct graph *g, struct node *node);
/* Labelled, unless it is a variable already. Its filter stays pending. */
struct tensor tensor_as_variable(struct graph *g, struct tensor tensor);
/* With each float array settled and labelled, unless it is a variable already. */
struct object object_as_variable(struct graph *g, struct object object);

/* Whether a small change of that input can change the node. Conditions and positions cannot. */
bool node_varies_with(const struct node *node, int input);

/* The variables from which the forgotten iterations of a loop computed a carried node. */
struct variable_history {
    int count, capacity;
    int64_t *items;
};

/* NULL if no loop carried the node, or if it came from no variable. */
const struct variable_history *node_history(const struct node *node);
/* Makes a variable, with its history, of the copy of each node that an iteration has just
 * carried out of its scope. */
void histories_record(struct graph *g, struct node_list carried, const struct scope_carry *carry);
