/* Casts between dtypes. */
#pragma once

#include "tensor/tensor.h"

/* A `safe` cast fails the request at the first value that it would change, and costs nothing where
 * the dtypes alone show that none can. */
struct tensor tensor_cast(struct graph *g, struct tensor tensor, struct dtype dtype, bool safe);
/* Microseconds since some midnight, as those since the last one. */
struct node *time_of_day(struct graph *g, struct node *microseconds);
/* From i64, or from f64, which is rounded and fails the request if it does not fit. */
struct tensor duration_of_microseconds(struct graph *g, struct tensor count);
/* Fails the request, with `message`, at a time that is not from 00:00 to 24:00. */
struct tensor time_check(struct graph *g, struct tensor time, const char *message);
/* The binary digits of a plain type's magnitude: 7 for i8, 24 for f32. */
int type_digits(enum type type);
/* Between plain types that are not both floats: the cast, null wherever it would change a value. */
struct tensor tensor_cast_or_null(struct graph *g, struct tensor tensor, struct dtype dtype);
/* Whether tensor_cast_or_null takes the two. */
bool types_meet_as_integers(enum type a, enum type b);
/* To end a message that refuses the type `from`: how to get `to`, or "" if no cast does. */
const char *cast_advice(struct graph *g, struct dtype from, struct dtype to);
