/* Pending filters: a tensor's `keep`, which waits until something needs the rows side by side. */
#pragma once

#include "tensor/tensor.h"

/* The rows where `mask`, a bool for each row, is true and not null. Reads nothing back; checks in
 * the tensor's expression do not fire for the other rows. */
struct tensor tensor_filter(struct graph *g, struct tensor tensor, struct tensor mask);
/* All its rows, those that `keep` drops too. */
static inline struct tensor tensor_unfiltered(struct tensor tensor)
{
    tensor.keep = NULL;
    return tensor;
}

/* Applies `keep`, which reads its count back once. */
struct tensor tensor_settle(struct graph *g, struct tensor tensor);
/* Readies operands for element-wise work: gives the `keep` that they share, scalars aside, or
 * else settles them all and gives NULL. */
struct node *tensors_align(struct graph *g, struct tensor *tensors, int count);
/* Which elements count: not null and not filtered out. In the tensor's shape; NULL for all. */
struct node *tensor_live(struct graph *g, struct tensor tensor);
