/* x[...], of an array, a table or a list. */
#pragma once

#include "tensor/object.h"

struct object object_index(struct graph *g, struct object base, struct list indices);
/* What `base` becomes by base[indices] = value. */
struct object object_with_index(struct graph *g, struct object base, struct list indices,
                                struct object value);
