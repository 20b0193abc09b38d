#include "ir/node_make.h"
#include "ir/windows.h"

static bool is_padded(const struct window_axis *axis)
{
    return axis->count > 0 &&
           (axis->before > 0 || window_axis_span(axis) - axis->before > axis->size);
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
    struct node *ramp = node_iota(g, &(struct shape){1, {window_axis_span(axis)}});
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
            places =
                node_binary_int(g, OP_MIN, node_binary_int(g, OP_MAX, places, 0), axis->size - 1);
            places = node_binary_int(g, OP_MUL, places, stride);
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

/* `x`, or a copy if its elements would not lie in order. */
static struct node *in_order(struct graph *g, struct node *x)
{
    const struct node *base = x;
    while (!base->memory.buffer && node_is_reshape(base))
        base = base->inputs[0];
    bool is_ordered = base->memory.buffer ? layout_is_contiguous(&base->memory.layout, &base->shape)
                                          : base->kind != NODE_VIEW;
    return is_ordered ? x : node_copy(g, x);
}

/* [groups, taps * channels of a group, filters]. They lie as the kernels' vectors do: along the
 * groups if each has one channel and one filter, and otherwise along k. */
static struct node *weight_matrices(struct graph *g, struct node *weights, int64_t depth)
{
    const struct shape *own = &weights->shape;
    int64_t groups = own->dims[0], filters = own->dims[1];
    bool is_depthwise = filters == 1 && own->dims[own->rank - 1] == 1;
    if (!is_depthwise)
        weights = in_order(g, weights);
    weights = node_reshape(g, weights, &(struct shape){3, {groups, filters, depth}});
    if (!is_depthwise || groups == 1)
        return node_permute(g, weights, (const int[]){0, 2, 1});
    weights = in_order(g, node_permute(g, weights, (const int[]){2, 1, 0}));
    return node_permute(g, weights, (const int[]){2, 0, 1});
}

struct node *node_convolve(struct graph *g, struct node *x, struct node *weights,
                           const struct windows *windows, enum precision precision)
{
    int64_t groups = weights->shape.dims[0], filters = weights->shape.dims[1];
    struct shape shape = x->shape;
    for (int i = 0; i < windows->rank; i++)
        shape.dims[1 + i] = windows->axes[i].count;
    shape.dims[shape.rank - 1] = groups * filters;
    if (x->count == 0)
        return node_broadcast(g, node_integer(g, x->type, 0), &shape);

    x = in_order(g, x);
    struct node *left = unfolded_matrices(g, x, groups, windows);
    struct node *right = weight_matrices(g, weights, left->shape.dims[2]);
    struct windows *kept = GRAPH_NEW(g, struct windows, 1);
    *kept = *windows;
    struct node draft = {.kind = NODE_CONVOLVE,
                         .type = x->type,
                         .shape = {3, {left->shape.dims[1], groups, filters}},
                         .convolve = {precision, kept},
                         .n_inputs = 3,
                         .inputs = (struct node *[]){left, right, x}};
    return node_reshape(g, node_make(g, &draft), &shape);
}
