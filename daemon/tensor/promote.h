/* The common dtype of operands, by NumPy 2's rules: it depends on their dtypes and never on their
 * values, and a plain number takes the dtype of the array that it meets. */
#pragma once

#include "tensor/object.h"

/* The float type in which sqrt and its like take a plain type. */
enum type type_float_for(enum type type);
bool dtypes_have_common_type(struct dtype a, struct dtype b);
/* Fails if they have none in common. TYPE_NONE yields to the other. */
struct dtype dtype_promote(struct graph *g, struct dtype a, struct dtype b);
/* Turns operands into tensors of their common dtype, which it gives, with one dictionary for str.
 * They are not broadcast or settled. */
struct dtype tensors_unify(struct graph *g, const struct object *operands, int count,
                           struct tensor *tensors, const char *what);
/* The two halves of tensors_unify. Nulls alone have TYPE_NONE. */
struct dtype objects_common_dtype(struct graph *g, const struct object *operands, int count,
                                  const char *what);
void tensors_convert(struct graph *g, const struct object *operands, int count, struct dtype dtype,
                     struct tensor *tensors, const char *what);
/* These fail unless it is bool, an integer or a float. */
void dtype_require_plain(struct graph *g, struct dtype dtype, const char *what);
void tensor_require_plain(struct graph *g, struct tensor tensor, const char *what);
