#include "tensor/move.h"
#include "tensor/axes.h"
#include "tensor/filter.h"
#include "tensor/texts.h"

struct node *tensor_mask(struct graph *g, struct tensor tensor)
{
    if (tensor.valid)
        return tensor.valid;
    return node_broadcast(g, node_integer(g, TYPE_BOOL, 1), tensor_shape(tensor));
}

struct tensor tensor_merge_leading(struct graph *g, struct tensor tensor, int n_axes)
{
    if (n_axes == 1)
        return tensor;
    tensor = tensor_settle(g, tensor);
    int64_t count = 1;
    for (int axis = 0; axis < n_axes; axis++)
        count *= tensor_shape(tensor)->dims[axis];
    struct shape shape = shape_without_axes(tensor_shape(tensor), all_axes(n_axes));
    shape_insert_axis(g, &shape, 0, count);
    return TENSOR_MOVE(g, tensor, node_reshape, &shape);
}

struct tensor tensor_flatten(struct graph *g, struct tensor tensor)
{
    return tensor_merge_leading(g, tensor, tensor_rank(tensor));
}

struct node *node_as_column(struct graph *g, struct node *rows, int rank)
{
    struct shape shape = {.rank = rank, .dims = {rows->count}};
    for (int axis = 1; axis < rank; axis++)
        shape.dims[axis] = 1;
    return node_reshape(g, rows, &shape);
}

/* The row-major positions, in `shape`, of the elements of the rows that `rows` numbers. */
static struct node *row_positions(struct graph *g, struct node *rows, const struct shape *shape)
{
    if (shape->rank == 1)
        return rows;
    struct shape row = *shape;
    row.dims[0] = 1;
    struct node *starts = node_binary_int(g, OP_MUL, rows, shape_count(&row));
    return node_binary(g, OP_ADD, node_as_column(g, starts, row.rank), node_iota(g, &row));
}

struct tensor tensor_take_rows(struct graph *g, struct tensor tensor, struct node *rows)
{
    struct node *positions = row_positions(g, rows, tensor_shape(tensor));
    return TENSOR_MOVE(g, tensor, node_gather, positions);
}

struct tensor tensor_transfer(struct graph *g, struct tensor tensor, struct device *device)
{
    if (tensor.dictionary && !texts_are_on_host(tensor) && tensor_device(tensor) != device)
        tensor = texts_trim(g, tensor);
    return TENSOR_MOVE(g, texts_place(g, tensor, device), node_transfer, device);
}

struct tensor tensor_concatenate(struct graph *g, const struct tensor *parts, int count, int axis)
{
    struct tensor whole = parts[0];
    for (int plane = 0; plane < dtype_plane_count(whole.dtype); plane++) {
        struct node **nodes = GRAPH_NEW(g, struct node *, count);
        for (int i = 0; i < count; i++)
            nodes[i] = parts[i].planes[plane];
        whole.planes[plane] = node_concatenate(g, nodes, count, axis);
    }
    bool nullable = false;
    for (int i = 0; i < count; i++)
        nullable |= parts[i].valid != NULL;
    if (!nullable)
        return whole;
    struct node **masks = GRAPH_NEW(g, struct node *, count);
    for (int i = 0; i < count; i++)
        masks[i] = tensor_mask(g, parts[i]);
    return tensor_with_valid(whole, node_concatenate(g, masks, count, axis));
}

static struct node *valid_or_true(struct graph *g, struct tensor tensor)
{
    return tensor.valid ? tensor.valid : node_integer(g, TYPE_BOOL, true);
}

struct tensor tensor_select(struct graph *g, struct node *condition, struct tensor a,
                            struct tensor b)
{
    struct tensor chosen = a;
    for (int plane = 0; plane < dtype_plane_count(a.dtype); plane++)
        chosen.planes[plane] = node_select(g, condition, a.planes[plane], b.planes[plane]);
    if (a.valid || b.valid)
        chosen.valid = node_select(g, condition, valid_or_true(g, a), valid_or_true(g, b));
    return chosen;
}

struct node *node_take_along(struct graph *g, struct node *source, struct node *indices)
{
    int last = source->shape.rank - 1;
    if (last > 0 && indices->count > 0) {
        struct node *starts = node_slice(g, node_iota(g, &source->shape), last, 0, 1, 1);
        indices = node_binary(g, OP_ADD, starts, indices);
    }
    return node_gather(g, source, indices);
}
