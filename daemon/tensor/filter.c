/* Filters that wait until something needs their rows side by side. Masks are built without
 * scalars, so all the columns that one mask filters share a node, a count and a compaction. */
#include "tensor/tensor.h"

/* One value for each row, shaped to broadcast against `rank` axes. */
static struct node *as_column(struct graph *g, struct node *rows, int rank)
{
    struct shape shape = {.rank = rank, .dims = {rows->count}};
    for (int axis = 1; axis < rank; axis++)
        shape.dims[axis] = 1;
    return node_reshape(g, rows, &shape);
}

static void check_mask(struct graph *g, struct tensor tensor, struct tensor mask)
{
    const struct shape *shape = &tensor.data->shape;
    if (mask.type != TYPE_BOOL)
        graph_fail(g, E_TYPE, "a mask must be bool, not %s", type_name(mask.type));
    if (mask.data->shape.rank != 1 || shape->rank == 0 || mask.data->count != shape->dims[0])
        graph_fail(g, E_SHAPE, "a mask of shape %s does not match the rows of shape %s",
                   shape_text(&mask.data->shape).text, shape_text(shape).text);
}

struct tensor tensor_filter(struct graph *g, struct tensor tensor, struct tensor mask)
{
    if (tensor.keep != mask.keep) {
        tensor = tensor_settle(g, tensor);
        mask = tensor_settle(g, mask);
    }
    check_mask(g, tensor, mask);
    tensor.keep = node_both(g, tensor.keep, node_both(g, mask.data, mask.valid));
    struct node *kept = as_column(g, tensor.keep, tensor.data->shape.rank);
    tensor.data = node_guard(g, tensor.data, kept);
    if (tensor.valid)
        tensor.valid = node_guard(g, tensor.valid, kept);
    return tensor;
}

static int64_t count_kept(struct graph *g, struct node *keep)
{
    struct node *total = node_reduce(g, REDUCE_SUM, node_cast(g, keep, TYPE_I64), NULL, 1);
    if (!total->was_read)
        graph_realize(g, (struct node *[]){keep, total}, 2);
    union scalar count;
    graph_read(g, &total, 1, &count);
    return count.i;
}

struct node *node_row_positions(struct graph *g, struct node *rows, const struct shape *shape)
{
    if (shape->rank == 1)
        return rows;
    struct shape row = *shape;
    row.dims[0] = 1;
    struct node *starts = node_binary_int(g, OP_MUL, rows, shape_count(&row));
    return node_binary(g, OP_ADD, as_column(g, starts, row.rank), node_iota(g, &row));
}

struct tensor tensor_settle(struct graph *g, struct tensor tensor)
{
    struct node *keep = tensor.keep;
    if (!keep)
        return tensor;
    int64_t count = count_kept(g, keep);
    tensor.keep = NULL;
    if (tensor.data->shape.rank == 1) {
        tensor.data = node_compact(g, keep, tensor.data, count);
        tensor.valid = tensor.valid ? node_compact(g, keep, tensor.valid, count) : NULL;
        return tensor;
    }
    struct node *rows = node_compact(g, keep, node_iota(g, &keep->shape), count);
    struct node *positions = node_row_positions(g, rows, &tensor.data->shape);
    tensor.data = node_gather(g, tensor.data, positions);
    tensor.valid = tensor.valid ? node_gather(g, tensor.valid, positions) : NULL;
    return tensor;
}

/* Whether broadcasting pairs `other` with each row of `filtered` as it would after the filter. */
static bool lines_up(struct tensor filtered, struct tensor other)
{
    int rank = filtered.data->shape.rank;
    const struct shape *shape = &other.data->shape;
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
    const struct shape *shape = &tensor.data->shape;
    return node_both(g, node_broadcast(g, as_column(g, tensor.keep, shape->rank), shape),
                     tensor.valid);
}
