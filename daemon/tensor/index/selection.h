/* Which elements of an array the indices in x[...] pick, by NumPy's rules. Reading, assigning and
 * scatter_add all start from this. */
#pragma once

#include "tensor/object.h"

struct selection {
    struct shape source;
    struct shape shape;   /* of what is picked */
    struct layout layout; /* what integers and slices add to each element's position */

    /* The rest is for index arrays, which are broadcast together. These nodes broadcast to `shape`
     * and vary only along the axes that those arrays give it. */
    struct node *offsets; /* what they add to the position; NULL if there are none */
    struct node *valid;   /* false where one of them is null; NULL if none can be */
    struct node *keys;    /* numbers the places that they can pick, from 0 to n_keys - 1 */
    int64_t n_keys;
    bool may_repeat;
};

/* Evenly spaced indices, all in range. */
struct index_range {
    int64_t start, count, step;
};

struct index_range slice_resolve(struct graph *g, struct object slice, int64_t size);
/* A plain integer, from the end if negative. */
int64_t index_resolve(struct graph *g, wide_int index, int axis, int64_t size);
/* A list as an index array; other indices as they are. */
struct object index_prepare(struct graph *g, struct object index);

static inline bool index_is_mask(struct object index)
{
    return index.kind == OBJECT_TENSOR && index.tensor.dtype.id == TYPE_BOOL;
}

/* Fails unless `mask` has the shape of the axes of `source` from `axis` on. */
void mask_check_shape(struct graph *g, const struct shape *mask, const struct shape *source,
                      int axis);

struct selection selection_resolve(struct graph *g, const struct shape *source,
                                   struct list indices);
/* With index arrays: the row-major position of each picked element. An index that is null or out
 * of range counts as 0, and using the latter fails the request. */
struct node *selection_positions(struct graph *g, const struct selection *selection);
/* The same for node_scatter: -1 where an index is null or `wanted` (or NULL) is false. */
struct node *selection_targets(struct graph *g, const struct selection *selection,
                               struct node *wanted);
/* `value`, settled and broadcast to what is picked. */
struct tensor selection_fit(struct graph *g, const struct shape *picked, struct tensor value);
