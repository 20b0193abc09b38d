#include "tensor/pad.h"

#include <inttypes.h>

#include "tensor/move.h"

/* The index that stands for each of `places`, which may lie outside the axis. */
static struct node *places_inside(struct graph *g, struct node *places, int64_t size,
                                  enum pad_mode mode)
{
    if (mode == PAD_CONSTANT || mode == PAD_EDGE || size == 1)
        return node_binary_int(g, OP_MIN, node_binary_int(g, OP_MAX, places, 0), size - 1);
    if (mode == PAD_WRAP)
        return node_binary_int(g, OP_MOD, places, size);
    int64_t period = mode == PAD_SYMMETRIC ? 2 * size : 2 * size - 2;
    struct node *phase = node_binary_int(g, OP_MOD, places, period);
    struct node *mirror = node_integer(g, TYPE_I64, period - (mode == PAD_SYMMETRIC));
    return node_binary(g, OP_MIN, phase, node_binary(g, OP_SUB, mirror, phase));
}

/* Applies the negative widths, and makes them 0. */
static struct tensor crop(struct graph *g, struct tensor x, struct pad_widths *widths)
{
    for (int axis = 0; axis < tensor_rank(x); axis++) {
        int64_t size = tensor_shape(x)->dims[axis], start = MAX(-widths->before[axis], 0);
        int64_t removed = start + MAX(-widths->after[axis], 0);
        if (removed > size)
            graph_fail(g, E_SHAPE,
                       "cannot remove %" PRId64 " elements from axis %d, which has %" PRId64,
                       removed, axis, size);
        x = TENSOR_MOVE(g, x, node_slice, axis, start, size - removed, 1);
        widths->before[axis] = MAX(widths->before[axis], 0);
        widths->after[axis] = MAX(widths->after[axis], 0);
    }
    return x;
}

struct tensor tensor_pad(struct graph *g, struct tensor x, struct pad_widths widths,
                         enum pad_mode mode, struct tensor fill)
{
    x = crop(g, x, &widths);
    const struct shape old = *tensor_shape(x);
    struct shape shape = old;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] += widths.before[axis] + widths.after[axis];
    if (shape_equal(&shape, &old))
        return x;
    struct node *points = node_iota(g, &shape);
    if (points->count == 0)
        return TENSOR_MOVE(g, x, node_gather, points);
    if (tensor_size(x) == 0 && mode == PAD_CONSTANT)
        return TENSOR_MOVE(g, fill, node_broadcast, &shape);
    if (tensor_size(x) == 0)
        graph_fail(g, E_SHAPE, "%s has no elements to pad with", shape_text(&old).text);

    struct layout kept = layout_contiguous(&old);
    struct node *offsets = NULL, *inside = NULL;
    for (int axis = 0; axis < shape.rank; axis++) {
        if (shape.dims[axis] == old.dims[axis])
            continue;
        struct node *places =
            node_binary_int(g, OP_SUB, node_coordinate(g, &shape, axis), widths.before[axis]);
        struct node *indices = places_inside(g, places, old.dims[axis], mode);
        struct node *offset = node_binary_int(g, OP_MUL, indices, kept.strides[axis]);
        offsets = offsets ? node_binary(g, OP_ADD, offsets, offset) : offset;
        inside = node_both(g, inside, node_binary(g, OP_EQ, indices, places));
        kept.strides[axis] = 0;
    }
    struct node *starts = node_view(g, node_iota(g, &old), &shape, &kept);
    x = TENSOR_MOVE(g, x, node_gather, node_binary(g, OP_ADD, offsets, starts));
    return mode == PAD_CONSTANT ? tensor_select(g, inside, x, fill) : x;
}
