/* The chain rule for each primitive. A rule is given `gradient`, that of the loss with respect to
 * `node`, in the node's type and shape. It gives what that adds to the gradient of one float input,
 * in the input's type and shape, or NULL for zero. Rules are made of primitives that have rules,
 * so gradients have gradients. */
#pragma once

#include "ir/primitives.h"

/* For a NODE_MAP. The result has the node's shape even if the input is a scalar. */
struct node *map_rule(struct graph *g, struct node *node, int input, struct node *gradient);

/* For any other node but a step and its outputs. */
struct node *array_rule(struct graph *g, struct node *node, int input, struct node *gradient);

bool step_has_rule(const struct step_spec *spec);
/* `input` counts among those of the step that made the NODE_OUTPUT `output`. */
struct node *step_rule(struct graph *g, struct node *output, int input, struct node *gradient);

struct node *node_zeros_like(struct graph *g, const struct node *model);
/* `value` where the bool `condition` holds, and else 0. A NULL condition always holds. */
struct node *node_zero_unless(struct graph *g, struct node *condition, struct node *value);
/* Along `axes`, which keep a size of 1. Any float type. */
struct node *node_sum_floats(struct graph *g, struct node *input, unsigned axes);
