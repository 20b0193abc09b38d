/* Plain numbers as decimals. A float counts as the number that was written, or that sums,
 * differences and products of such numbers make. Any other counts as its digits if they are at
 * most 15, and is otherwise no decimal. */
#pragma once

#include "tensor/object.h"

/* Of a plain number, or of a string that spells one. */
struct written_number object_written(struct object number);
/* The dtype with which an operand meets a decimal: its own, but for plain numbers and lists of
 * them the narrowest decimal that holds them, or else f64. */
struct dtype object_dtype_with_decimals(struct graph *g, struct object object, const char *what);
/* The operand as a tensor of that dtype. */
struct tensor object_to_tensor_with_decimals(struct graph *g, struct object object,
                                             const char *what);
/* Without nulls, from the plain numbers, strings and nulls of a literal in row-major order. Fails
 * for one that `dtype` does not hold exactly. */
struct tensor decimal_from_leaves(struct graph *g, const struct object *const *leaves,
                                  const struct shape *shape, struct dtype dtype, const char *what);
