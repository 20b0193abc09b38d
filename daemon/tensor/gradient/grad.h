/* Reverse-mode differentiation. */
#pragma once

#include "tensor/object.h"

/* The gradient of `given_loss`, one float, with respect to each of `variables` (variable.h). */
struct list gradients_of(struct graph *g, struct object given_loss, struct list variables);
