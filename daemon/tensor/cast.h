/* Casts between dtypes. */
#pragma once

#include "tensor/tensor.h"

/* A `safe` cast fails the request at the first value that it would change, and costs nothing where
 * the dtypes alone show that none can. */
struct tensor tensor_cast(struct graph *g, struct tensor tensor, struct dtype dtype, bool safe);
/* The binary digits of a plain type's magnitude: 7 for i8, 24 for f32. */
int type_digits(enum type type);
/* Between plain types that are not both floats: the cast, null wherever it would change a value. */
struct tensor tensor_cast_or_null(struct graph *g, struct tensor tensor, struct dtype dtype);
/* Whether tensor_cast_or_null takes the two. */
bool types_meet_as_integers(enum type a, enum type b);
/* To end a message that refuses the type `from`: how to get `to`, or "" if no cast does. */
const char *cast_advice(struct graph *g, enum type from, enum type to);
