/* Helpers for rearranging tensors and naming their axes. */
#include "tensor/move.h"

struct node *tensor_mask(struct graph *g, struct tensor tensor)
{
    if (tensor.valid)
        return tensor.valid;
    return node_broadcast(g, node_integer(g, TYPE_BOOL, 1), &tensor.data->shape);
}

struct tensor tensor_merge_leading(struct graph *g, struct tensor tensor, int n_axes)
{
    if (n_axes == 1)
        return tensor;
    tensor = tensor_settle(g, tensor);
    int64_t count = 1;
    for (int axis = 0; axis < n_axes; axis++)
        count *= tensor.data->shape.dims[axis];
    struct shape shape = shape_without_axes(&tensor.data->shape, all_axes(n_axes));
    shape_insert_axis(g, &shape, 0, count);
    return TENSOR_MOVE(g, tensor, node_reshape, &shape);
}

struct tensor tensor_flatten(struct graph *g, struct tensor tensor)
{
    return tensor_merge_leading(g, tensor, tensor.data->shape.rank);
}

struct tensor tensor_take_rows(struct graph *g, struct tensor tensor, struct node *rows)
{
    struct node *positions = node_row_positions(g, rows, &tensor.data->shape);
    return TENSOR_MOVE(g, tensor, node_gather, positions);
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

void shape_insert_axis(struct graph *g, struct shape *shape, int axis, int64_t size)
{
    if (shape->rank == MAX_RANK)
        graph_fail(g, E_SHAPE, "an array has at most %d axes", MAX_RANK);
    for (int moved = shape->rank++; moved > axis; moved--)
        shape->dims[moved] = shape->dims[moved - 1];
    shape->dims[axis] = size;
}

struct shape shape_without_axes(const struct shape *shape, unsigned axes)
{
    struct shape rest = {0};
    for (int axis = 0; axis < shape->rank; axis++)
        if (!(axes >> axis & 1))
            rest.dims[rest.rank++] = shape->dims[axis];
    return rest;
}

unsigned object_to_axes(struct graph *g, struct object object, int rank, const char *what)
{
    struct list list = object_to_items(g, &object);
    unsigned axes = 0;
    for (int i = 0; i < list.count; i++) {
        int axis = object_to_axis(g, list.items[i], rank, what);
        if (axes >> axis & 1)
            graph_fail(g, E_INVALID, "%s names axis %d twice", what, axis);
        axes |= 1U << axis;
    }
    return axes;
}
