/* Moving a tensor's elements about without changing them. Its nulls move with them. */
#pragma once

#include "tensor/tensor.h"

/* `tensor` with node_function(g, node, ...) applied to its data and its mask alike. `keep` is left
 * as it is. Evaluates its arguments more than once. */
#define TENSOR_MOVE(g, tensor, node_function, ...)                       \
    tensor_moved(tensor, node_function(g, (tensor).data, ##__VA_ARGS__), \
                 (tensor).valid ? node_function(g, (tensor).valid, ##__VA_ARGS__) : NULL)

/* The same for writing `value` over `x` with node_function(g, old, new, ...). */
#define TENSOR_WRITE(g, x, value, node_function, ...)                                          \
    tensor_moved(x, node_function(g, (x).data, (value).data, __VA_ARGS__),                     \
                 (x).valid || (value).valid                                                    \
                     ? node_function(g, tensor_mask(g, x), tensor_mask(g, value), __VA_ARGS__) \
                     : NULL)

static inline struct tensor tensor_moved(struct tensor tensor, struct node *data,
                                         struct node *valid)
{
    tensor.data = data;
    tensor.valid = valid;
    return tensor;
}

/* Its mask, all true if it has none. */
struct node *tensor_mask(struct graph *g, struct tensor tensor);
/* Its first `n_axes` axes as one. With none, that is a new axis of size 1. */
struct tensor tensor_merge_leading(struct graph *g, struct tensor tensor, int n_axes);
struct tensor tensor_flatten(struct graph *g, struct tensor tensor);

/* The rows of a settled tensor that `rows`, i64 on one axis and all in range, numbers. */
struct tensor tensor_take_rows(struct graph *g, struct tensor tensor, struct node *rows);
/* The same along the last axis, with `indices` of its own for each run along that. */
struct node *node_take_along(struct graph *g, struct node *source, struct node *indices);

/* Adds an axis before `axis`; fails if there is no room for another. */
void shape_insert_axis(struct graph *g, struct shape *shape, int axis, int64_t size);
/* Without the axes whose bits are set. */
struct shape shape_without_axes(const struct shape *shape, unsigned axes);
/* A bit for each axis named by an integer or a list of distinct ones. */
unsigned object_to_axes(struct graph *g, struct object object, int rank, const char *what);

static inline unsigned all_axes(int rank)
{
    return (1U << rank) - 1;
}

/* Whether an optional argument has a value: null stands for Python's None. */
static inline bool object_is_given(struct object object)
{
    return object.kind != OBJECT_ABSENT && object.kind != OBJECT_NULL;
}

static inline bool object_is_sequence(struct object object)
{
    return object.kind == OBJECT_LIST || object.kind == OBJECT_RESULTS;
}

/* The items of a list, or else the object as the only item. */
static inline struct list object_items(const struct object *object)
{
    return object_is_sequence(*object) ? object->list : (struct list){1, object};
}
