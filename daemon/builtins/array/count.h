/* The argument weights=, of the functions that count by value. */
#pragma once

#include "tensor/object.h"

/* Numbers in the shape of `x`. Leaves the two with one pending filter. */
struct tensor count_weights(struct graph *g, struct object object, struct tensor *x,
                            const char *function);
