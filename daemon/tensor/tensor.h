/* A tensor: an array as users see it, with a dtype, nulls and perhaps a pending filter, spelled in
 * nodes. Tensors and tables are small and passed by value; what they point to belongs to the graph
 * and never changes. */
#pragma once

#include <assert.h>

#include "ir/primitives.h"
#include "store/dictionary.h"
#include "store/dtype.h"
#include "tensor/hold.h"

/* A str tensor's dictionary (texts.h). */
struct traced_dictionary {
    struct dictionary *kept;      /* its identity and what is known of it; the graph holds it */
    struct node *offsets, *bytes; /* NULL if it is on the host */
    /* If not NULL, codes number these, which are the i32 numbers of distinct entries in the order
     * of their texts. So sorting moves no text. */
    struct node *picks;
};

struct tensor {
    struct dtype dtype;
    struct node *planes[MAX_PLANES]; /* as many as the dtype has, of one shape; then NULL */
    struct node *valid;              /* bool, of that shape; NULL if there can be no null */
    const struct traced_dictionary *dictionary; /* of a str */
    /* A filter that has not been applied: if not NULL, a bool for each index of the first axis,
     * and the tensor is only the rows where it holds. Element-wise work on tensors with the same
     * `keep` passes it on and aggregates use it as their predicate, so neither needs its count.
     * Everything else calls tensor_settle first. */
    struct node *keep;
};

/* Columns have one first axis and one `keep`. */
struct table {
    int n_columns;
    const char *const *names;
    const struct tensor *columns;
    struct column_index *index; /* finds names quickly; may be NULL (tensor/column_index.h) */
};

/* A node as a tensor without nulls. */
static inline struct tensor tensor_of(struct node *data)
{
    return (struct tensor){.dtype = dtype_of(data->type), .planes = {data}};
}

/* The only plane of a tensor that has one, for work that reads its values. */
static inline struct node *tensor_data(struct tensor tensor)
{
    assert(!tensor.planes[1]);
    return tensor.planes[0];
}

/* These three count the rows that a pending filter drops too. */
static inline const struct shape *tensor_shape(struct tensor tensor)
{
    return &tensor.planes[0]->shape;
}

static inline int tensor_rank(struct tensor tensor)
{
    return tensor.planes[0]->shape.rank;
}

static inline int64_t tensor_size(struct tensor tensor)
{
    return tensor.planes[0]->count;
}

/* NULL if it can be computed on whichever device uses it. */
static inline struct device *tensor_device(struct tensor tensor)
{
    return tensor.planes[0]->device;
}

static inline struct tensor tensor_with_valid(struct tensor tensor, struct node *valid)
{
    tensor.valid = valid;
    return tensor;
}

/* Other values in a one-plane tensor's dtype, dictionary and pending filter. */
static inline struct tensor tensor_with_data(struct tensor tensor, struct node *data,
                                             struct node *valid)
{
    assert(!tensor.planes[1]);
    tensor.planes[0] = data;
    return tensor_with_valid(tensor, valid);
}
