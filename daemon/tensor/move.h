/* Moving a tensor's elements about without reading them. This works for every dtype, since each
 * plane and the nulls move alike. */
#pragma once

#include "tensor/tensor.h"

/* `x` with node_function(g, node, ...) applied to each plane and to `valid`. `keep` is left as
 * it is. Evaluates the arguments after `node_function` once for each of them. */
#define TENSOR_MOVE(g, x, node_function, ...)                                               \
    __extension__({                                                                         \
        struct tensor moved_ = (x);                                                         \
        for (int plane_ = 0; plane_ < dtype_plane_count(moved_.dtype); plane_++)            \
            moved_.planes[plane_] = node_function(g, moved_.planes[plane_], ##__VA_ARGS__); \
        if (moved_.valid)                                                                   \
            moved_.valid = node_function(g, moved_.valid, ##__VA_ARGS__);                   \
        moved_;                                                                             \
    })

/* The same for writing `value` over `x`, of one dtype, with node_function(g, old, new, ...). */
#define TENSOR_WRITE(g, x, value, node_function, ...)                                      \
    __extension__({                                                                        \
        const struct tensor old_ = (x), new_ = (value);                                    \
        struct tensor written_ = old_;                                                     \
        for (int plane_ = 0; plane_ < dtype_plane_count(old_.dtype); plane_++)             \
            written_.planes[plane_] =                                                      \
                node_function(g, old_.planes[plane_], new_.planes[plane_], __VA_ARGS__);   \
        if (old_.valid || new_.valid)                                                      \
            written_.valid =                                                               \
                node_function(g, tensor_mask(g, old_), tensor_mask(g, new_), __VA_ARGS__); \
        written_;                                                                          \
    })

/* Its `valid`, all true if it has none. */
struct node *tensor_mask(struct graph *g, struct tensor tensor);
/* Its first `n_axes` axes as one. With none, that is a new axis of size 1. */
struct tensor tensor_merge_leading(struct graph *g, struct tensor tensor, int n_axes);
struct tensor tensor_flatten(struct graph *g, struct tensor tensor);
/* The rows of a settled tensor that `rows`, i64 on one axis and all in range, numbers. */
struct tensor tensor_take_rows(struct graph *g, struct tensor tensor, struct node *rows);
/* A copy of a settled tensor on `device`, unless it is there already. */
struct tensor tensor_transfer(struct graph *g, struct tensor tensor, struct device *device);
/* Settled parts of one dtype and dictionary, with equal shapes but for `axis`. */
struct tensor tensor_concatenate(struct graph *g, const struct tensor *parts, int count, int axis);
/* `a` where the bool `condition` holds and else `b`, of one dtype and dictionary, all broadcast
 * together. The result's `valid` need only broadcast to its planes. */
struct tensor tensor_select(struct graph *g, struct node *condition, struct tensor a,
                            struct tensor b);

/* One value for each row, shaped to broadcast against `rank` axes. */
struct node *node_as_column(struct graph *g, struct node *rows, int rank);
/* The elements of `source` that `indices` pick along the last axis, with indices of its own for
 * each run along that. */
struct node *node_take_along(struct graph *g, struct node *source, struct node *indices);
