/* Objects as the arguments that steer an operation: sizes, axes, flags and types. A tensor of one
 * element is read back where a number is needed. `what` names the argument in an error, such as
 * "sum's axis". */
#pragma once

#include "tensor/object.h"

int64_t object_to_integer(struct graph *g, struct object object, const char *what);
wide_int object_to_wide(struct graph *g, struct object object, const char *what);
double object_to_real(struct graph *g, struct object object, const char *what);
/* A plain number of any kind. */
struct object object_to_number(struct graph *g, struct object object, const char *what);
struct object object_from_scalar(enum type type, union scalar value);
/* These give `fallback` for an absent argument. A dtype may be given as a string. */
bool object_to_bool(struct graph *g, struct object object, bool fallback, const char *what);
struct dtype object_to_dtype(struct graph *g, struct object object, struct dtype fallback,
                             const char *what);
const char *object_to_string(struct graph *g, struct object object, const char *fallback,
                             const char *what);
/* Which of the NULL-terminated `choices` a string is; the first if it is absent. */
int object_to_choice(struct graph *g, struct object object, const char *const *choices,
                     const char *what);
/* The items of a list, or the elements of the short array that a stored list becomes; else the
 * object as the only item. */
struct list object_to_items(struct graph *g, const struct object *object);
/* An integer or a list of them; checked. */
struct shape object_to_shape(struct graph *g, struct object object, const char *what);
/* From 0 to rank - 1; a negative one counts from the end. */
int object_to_axis(struct graph *g, struct object object, int rank, const char *what);
/* A bit for each axis named by an integer or a list of distinct ones. */
unsigned object_to_axes(struct graph *g, struct object object, int rank, const char *what);
