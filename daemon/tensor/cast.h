/* Casts between dtypes. */
#pragma once

#include "tensor/tensor.h"

/* A `safe` cast fails the request at the first value that it would change, and costs nothing where
 * the dtypes alone show that none can. */
struct tensor tensor_cast(struct graph *g, struct tensor tensor, struct dtype dtype, bool safe);
/* The binary digits of a plain type's magnitude: 7 for i8, 24 for f32. */
int type_digits(enum type type);
