/* The argument descending=, of the functions that order rows. */
#pragma once

#include "tensor/object.h"

/* A flag for each key, from one for all, a list of them, or none. */
const bool *sort_directions(struct graph *g, struct object given, int n_keys);
