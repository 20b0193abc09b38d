/* Objects as tensors. `what` names the object in an error, such as "sum's argument". */
#pragma once

#include "tensor/object.h"

/* A tensor as it is, `keep` included; a number, null, string or nested list with NumPy's default
 * type. */
struct tensor object_to_tensor(struct graph *g, struct object object, const char *what);
/* The same, settled. */
struct tensor object_to_array(struct graph *g, struct object object, const char *what);
/* The dtype that object_to_tensor gives it, but TYPE_NONE for nothing other than nulls. */
struct dtype object_dtype(struct graph *g, struct object object, const char *what);
/* The same as object_to_tensor, as `dtype`. A value that would change is an error, except that a
 * plain number rounds to a float type. */
struct tensor object_to_tensor_as(struct graph *g, struct object object, struct dtype dtype,
                                  const char *what);
/* For bool and the integer types. */
bool type_holds_integer(enum type type, wide_int value);
/* The argument for a parameter of type `dtype`. Numbers and lists are given that type, even lists
 * that have been named; any other tensor is as it is. */
struct tensor object_to_parameter(struct graph *g, struct object object, struct dtype dtype,
                                  const char *what);
/* A plain number as `type`, but not yet rounded to it. False if it does not fit. */
bool number_convert(struct object number, enum type type, union scalar *converted);
