/* The rules that all operations share: turning objects into tensors, promotion, casts, nulls and
 * pending filters. `what` names an argument in an error, such as "sum's axis". */
#pragma once

#include "tensor/object.h"

/* Arguments (tensor/convert.c). A tensor of one element is read back where a number is needed. */
int64_t object_to_integer(struct graph *g, struct object object, const char *what);
wide_int object_to_wide(struct graph *g, struct object object, const char *what);
double object_to_real(struct graph *g, struct object object, const char *what);
/* A plain number of any kind. */
struct object object_to_number(struct graph *g, struct object object, const char *what);
struct object object_from_scalar(enum type type, union scalar value);
/* These give `fallback` for an absent argument. A type may be given as a string. */
bool object_to_bool(struct graph *g, struct object object, bool fallback, const char *what);
enum type object_to_type(struct graph *g, struct object object, enum type fallback,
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

/* A tensor as it is, `keep` included; a number, null, string or nested list with NumPy's default
 * type (tensor/literal.c). */
struct tensor object_to_tensor(struct graph *g, struct object object, const char *what);
/* The same, settled. */
struct tensor object_to_array(struct graph *g, struct object object, const char *what);
/* The type that object_to_tensor gives it, but TYPE_NONE for nothing other than nulls. */
enum type object_type(struct graph *g, struct object object, const char *what);
/* The same as object_to_tensor, as `type`. A value that would change is an error, except that a
 * plain number rounds to a float type. */
struct tensor object_to_tensor_as(struct graph *g, struct object object, enum type type,
                                  const char *what);

/* Types (tensor/promote.c, tensor/cast.c). */
static inline bool type_is_time(enum type type)
{
    return type == TYPE_DATE || type == TYPE_TIMESTAMP;
}

/* The binary digits of a plain type's magnitude: 7 for i8, 24 for f32. */
int type_digits(enum type type);
/* For bool and the integer types. */
bool type_holds_integer(enum type type, wide_int value);
/* The float type in which sqrt and its like take a plain type. */
enum type type_float_for(enum type type);
/* NumPy 2's promotion of two types; fails if they have none. TYPE_NONE yields to the other. */
enum type type_promote(struct graph *g, enum type a, enum type b);
/* The halves of tensors_unify. Nulls alone have TYPE_NONE. */
enum type objects_common_type(struct graph *g, const struct object *operands, int count,
                              const char *what);
void tensors_convert(struct graph *g, const struct object *operands, int count, enum type type,
                     struct tensor *tensors, const char *what);
/* Turns operands into tensors of their common type, which it gives, with plain numbers weak and
 * one dictionary for str. They are not broadcast or settled. */
enum type tensors_unify(struct graph *g, const struct object *operands, int count,
                        struct tensor *tensors, const char *what);
struct tensor tensor_cast(struct graph *g, struct tensor tensor, enum type type, bool safe);
/* Fails unless the tensor holds bools, integers or floats. */
void tensor_require_plain(struct graph *g, struct tensor tensor, const char *what);
void type_require_plain(struct graph *g, enum type type, const char *what);

/* Pending filters (tensor/filter.c). */
/* The rows where `mask`, a bool for each row, is true and not null. Reads nothing back; checks in
 * the tensor's expression do not fire for the other rows. */
struct tensor tensor_filter(struct graph *g, struct tensor tensor, struct tensor mask);
/* Applies `keep`, which reads its count back once. */
struct tensor tensor_settle(struct graph *g, struct tensor tensor);
/* The row-major positions, in `shape`, of the elements of the rows that the i64 `rows` numbers. */
struct node *node_row_positions(struct graph *g, struct node *rows, const struct shape *shape);
/* Readies operands for element-wise work: gives the `keep` that they share, scalars aside, or
 * else settles them all and gives NULL. */
struct node *tensors_align(struct graph *g, struct tensor *tensors, int count);
/* Which elements count: not null and not filtered out. In data's shape; NULL for all. */
struct node *tensor_live(struct graph *g, struct tensor tensor);
