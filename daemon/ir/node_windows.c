#include "ir/windows.h"

int64_t windows_taps(const struct windows *windows)
{
    int64_t taps = 1;
    for (int i = 0; i < windows->rank; i++)
        taps *= windows->axes[i].taps;
    return taps;
}

/* From the first tap of the first window to the last of the last. */
static int64_t axis_span(const struct window_axis *axis)
{
    return (axis->count - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1;
}

static bool is_padded(const struct window_axis *axis)
{
    return axis->count > 0 && (axis->before > 0 || axis_span(axis) - axis->before > axis->size);
}

/* The index of each tap along one axis, in a shape that broadcasts to the unfolded array's. */
static struct node *tap_places(struct graph *g, int rank, int first_axis,
                               const struct windows *windows, int i)
{
    const struct window_axis *axis = &windows->axes[i];
    struct shape shape = {.rank = rank + (int)windows->rank};
    struct layout layout = {0};
    for (int k = 0; k < shape.rank; k++)
        shape.dims[k] = 1;
    shape.dims[first_axis + i] = axis->count;
    layout.strides[first_axis + i] = axis->stride;
    shape.dims[rank + i] = axis->taps;
    layout.strides[rank + i] = axis->dilation;
    struct node *ramp = node_iota(g, &(struct shape){1, {axis_span(axis)}});
    return node_binary_int(g, OP_SUB, node_view(g, ramp, &shape, &layout), axis->before);
}

struct node *node_unfold_inside(struct graph *g, const struct node *x, int first_axis,
                                const struct windows *windows)
{
    struct node *inside = NULL;
    for (int i = 0; i < windows->rank; i++) {
        if (!is_padded(&windows->axes[i]))
            continue;
        struct node *places = tap_places(g, x->shape.rank, first_axis, windows, i);
        inside = node_both(
            g, inside,
            node_binary_int(g, OP_LT, node_cast(g, places, TYPE_U64), windows->axes[i].size));
    }
    return inside;
}

/* Axes without padding are strides of a view. The others add to the positions of a gather. */
struct node *node_unfold(struct graph *g, struct node *x, int first_axis,
                         const struct windows *windows)
{
    struct shape shape = x->shape;
    struct layout layout = layout_contiguous(&shape);
    struct node *offsets = NULL;
    for (int i = 0; i < windows->rank; i++) {
        const struct window_axis *axis = &windows->axes[i];
        int64_t stride = layout.strides[first_axis + i];
        if (is_padded(axis)) {
            struct node *places = tap_places(g, x->shape.rank, first_axis, windows, i);
            places = node_binary_int(g, OP_MIN, node_cast(g, places, TYPE_U64), axis->size - 1);
            places = node_binary_int(g, OP_MUL, node_cast(g, places, TYPE_I64), stride);
            offsets = offsets ? node_binary(g, OP_ADD, offsets, places) : places;
            stride = 0;
        }
        shape.dims[first_axis + i] = axis->count;
        layout.strides[first_axis + i] = axis->count > 1 ? stride * axis->stride : 0;
        layout.strides[shape.rank] = axis->taps > 1 ? stride * axis->dilation : 0;
        shape.dims[shape.rank++] = axis->taps;
        layout.offset -= axis->count > 0 ? stride * axis->before : 0;
    }
    if (x->count == 0)
        return node_broadcast(g, node_integer(g, x->type, 0), &shape);
    if (!offsets)
        return node_view(g, x, &shape, &layout);
    struct node *starts = node_view(g, node_iota(g, &x->shape), &shape, &layout);
    return node_gather(g, x, node_binary(g, OP_ADD, offsets, starts));
}

/* [groups, windows, taps * channels of a group] */
static struct node *unfolded_matrices(struct graph *g, struct node *x, int64_t groups,
                                      const struct windows *windows)
{
    struct node *all = node_unfold(g, x, 1, windows);
    struct node *inside = node_unfold_inside(g, x, 1, windows);
    if (inside)
        all = node_select(g, inside, all, node_integer(g, x->type, 0));
    int64_t rows = x->shape.dims[0], taps = windows_taps(windows);
    int64_t channels = x->shape.dims[x->shape.rank - 1] / groups;
    for (int i = 0; i < windows->rank; i++)
        rows *= windows->axes[i].count;
    all = node_reshape(g, all, &(struct shape){4, {rows, groups, channels, taps}});
    all = node_permute(g, all, (const int[]){1, 0, 3, 2});
    return node_reshape(g, all, &(struct shape){3, {groups, rows, taps * channels}});
}

struct node *node_convolve(struct graph *g, struct node *x, struct node *weights,
                           const struct windows *windows, enum precision precision)
{
    int64_t groups = weights->shape.dims[0], filters = weights->shape.dims[1];
    struct node *left = unfolded_matrices(g, x, groups, windows);
    struct node *right =
        node_reshape(g, weights, &(struct shape){3, {groups, filters, left->shape.dims[2]}});
    right = node_permute(g, right, (const int[]){0, 2, 1});
    struct node *sums = node_permute(g, node_matmul(g, left, right, precision), (int[]){1, 0, 2});
    struct shape shape = x->shape;
    for (int i = 0; i < windows->rank; i++)
        shape.dims[1 + i] = windows->axes[i].count;
    shape.dims[shape.rank - 1] = groups * filters;
    return node_reshape(g, sums, &shape);
}
