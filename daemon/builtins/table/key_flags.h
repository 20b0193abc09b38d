/* An argument such as descending=, which is one flag for all keys or a list with one for each. */
#pragma once

#include "tensor/object.h"

/* A flag for each key; false if the argument is absent. */
const bool *key_flags(struct graph *g, struct object given, int n_keys, const char *name);
