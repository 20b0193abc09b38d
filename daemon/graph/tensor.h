/* The rules that all operations share: turning objects into tensors, promotion, casts, nulls and
 * pending filters. `what` names an argument in an error, such as "sum's axis". */
#pragma once

#include "graph/object.h"

/* Arguments (graph/convert.c). A tensor of one element is read back where a number is needed. */
int64_t object_to_integer(struct graph *g, struct object object, const char *what);
double object_to_real(struct graph *g, struct object object, const char *what);
/* These give `fallback` for an absent argument. A type may be given as a string. */
bool object_to_bool(struct graph *g, struct object object, bool fallback, const char *what);
enum type object_to_type(struct graph *g, struct object object, enum type fallback,
                         const char *what);
const char *object_to_string(struct graph *g, struct object object, const char *fallback,
                             const char *what);
/* An integer or a list of them; checked. */
struct shape object_to_shape(struct graph *g, struct object object, const char *what);
/* From 0 to rank - 1; a negative one counts from the end. */
int object_to_axis(struct graph *g, struct object object, int rank, const char *what);

/* A tensor as it is, `keep` included; a number, null, string or nested list with NumPy's default
 * type (graph/literal.c). */
struct tensor object_to_tensor(struct graph *g, struct object object, const char *what);
/* The same, settled. */
struct tensor object_to_array(struct graph *g, struct object object, const char *what);
/* The same as object_to_tensor, as `type`; a value that would change is an error. */
struct tensor object_to_tensor_as(struct graph *g, struct object object, enum type type,
                                  const char *what);

/* Types (graph/promote.c, graph/cast.c). */
/* NumPy 2's promotion of two types; fails if they have none. */
enum type type_promote(struct graph *g, enum type a, enum type b);
/* Turns operands into tensors of their common type, which it gives, with plain numbers weak and
 * one dictionary for str. They are not broadcast or settled. */
enum type tensors_unify(struct graph *g, const struct object *operands, int count,
                        struct tensor *tensors, const char *what);
struct tensor tensor_cast(struct graph *g, struct tensor tensor, enum type type, bool safe);
/* Fails unless the tensor holds bools, integers or floats. */
void tensor_require_plain(struct graph *g, struct tensor tensor, const char *what);

/* Pending filters (graph/filter.c). */
/* The rows where `mask`, a bool for each row, is true and not null. Reads nothing back; checks in
 * the tensor's expression do not fire for the other rows. */
struct tensor tensor_filter(struct graph *g, struct tensor tensor, struct tensor mask);
/* Applies `keep`, which reads its count back once. */
struct tensor tensor_settle(struct graph *g, struct tensor tensor);
/* Readies operands for element-wise work: gives the `keep` that they share, scalars aside, or
 * else settles them all and gives NULL. */
struct node *tensors_align(struct graph *g, struct tensor *tensors, int count);
/* Which elements count: not null and not filtered out. In data's shape; NULL for all. */
struct node *tensor_live(struct graph *g, struct tensor tensor);
