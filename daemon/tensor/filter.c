/* Masks are built without
 * scalars, so all the columns that one mask filters share a node, a count and a compaction. */
#include "tensor/filter.h"

#include "ir/dry_run.h"
#include "tensor/move.h"
#include "tensor/tensor.h"

static void check_mask(struct graph *g, struct tensor tensor, struct tensor mask)
{
    const struct shape *shape = tensor_shape(tensor);
    if (mask.dtype.id != TYPE_BOOL)
        graph_fail(g, E_TYPE, "a mask must be bool, not %s", dtype_name(mask.dtype).text);
    if (tensor_rank(mask) != 1 || shape->rank == 0 || tensor_size(mask) != shape->dims[0])
        graph_fail(g, E_SHAPE, "a mask of shape %s does not match the rows of shape %s",
                   shape_text(tensor_shape(mask)).text, shape_text(shape).text);
}

struct tensor tensor_filter(struct graph *g, struct tensor tensor, struct tensor mask)
{
    if (tensor.keep != mask.keep) {
        tensor = tensor_settle(g, tensor);
        mask = tensor_settle(g, mask);
    }
    check_mask(g, tensor, mask);
    tensor.keep = node_both(g, tensor.keep, node_both(g, tensor_data(mask), mask.valid));
    struct node *kept = node_as_column(g, tensor.keep, tensor_rank(tensor));
    return TENSOR_MOVE(g, tensor, node_guard, kept);
}

static int64_t count_kept(struct graph *g, struct node *keep)
{
    struct node *total = node_reduce(g, REDUCE_SUM, node_cast(g, keep, TYPE_I64), NULL, 1);
    if (!node_was_read(total))
        graph_realize(g, (struct node *[]){keep, total}, 2);
    return graph_read_size(g, total, estimate_part(keep->count));
}

static struct node *compacted(struct graph *g, struct node *values, struct node *keep,
                              int64_t count)
{
    return node_compact(g, keep, values, count);
}

struct tensor tensor_settle(struct graph *g, struct tensor tensor)
{
    struct node *keep = tensor.keep;
    if (!keep)
        return tensor;
    int64_t count = count_kept(g, keep);
    tensor.keep = NULL;
    if (tensor_rank(tensor) == 1)
        return TENSOR_MOVE(g, tensor, compacted, keep, count);
    return tensor_take_rows(g, tensor, node_compact(g, keep, node_iota(g, &keep->shape), count));
}

/* Whether broadcasting pairs `other` with each row of `filtered` as it would after the filter. */
static bool lines_up(struct tensor filtered, struct tensor other)
{
    int rank = tensor_rank(filtered);
    const struct shape *shape = tensor_shape(other);
    if (other.keep)
        return other.keep == filtered.keep && shape->rank == rank;
    return shape->rank < rank || (shape->rank == rank && shape->dims[0] == 1);
}

struct node *tensors_align(struct graph *g, struct tensor *tensors, int count)
{
    int first = 0;
    while (first < count && !tensors[first].keep)
        first++;
    if (first == count)
        return NULL;
    bool shared = true;
    for (int i = 0; i < count; i++)
        shared &= lines_up(tensors[first], tensors[i]);
    if (shared)
        return tensors[first].keep;
    for (int i = 0; i < count; i++)
        tensors[i] = tensor_settle(g, tensors[i]);
    return NULL;
}

struct node *tensor_live(struct graph *g, struct tensor tensor)
{
    if (!tensor.keep)
        return tensor.valid;
    const struct shape *shape = tensor_shape(tensor);
    return node_both(g, node_broadcast(g, node_as_column(g, tensor.keep, shape->rank), shape),
                     tensor.valid);
}
