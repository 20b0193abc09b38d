/* Nodes that move elements without changing them. */
#include <assert.h>

#include "ir/node_make.h"

/* Strides that are never used are zeroed, so that equal views compare equal. */
static struct layout layout_tidy(const struct layout *layout, const struct shape *shape)
{
    struct layout tidy = {0};
    if (shape_count(shape) == 0)
        return tidy;
    tidy.offset = layout->offset;
    for (int axis = 0; axis < shape->rank; axis++)
        tidy.strides[axis] = shape->dims[axis] > 1 ? layout->strides[axis] : 0;
    return tidy;
}

bool node_is_reshape(const struct node *node)
{
    return node->kind == NODE_VIEW && node->count == node->inputs[0]->count &&
           layout_is_contiguous(&node->layout, &node->shape);
}

bool node_is_stretch(const struct node *node)
{
    if (node->kind != NODE_VIEW || node->count <= node->inputs[0]->count)
        return false;
    struct shape leading = node->shape;
    while (leading.rank > 0 && node->layout.strides[leading.rank - 1] == 0)
        leading.rank--;
    return shape_count(&leading) == node->inputs[0]->count &&
           layout_is_contiguous(&node->layout, &leading);
}

/* Rewrites `layout`, which counts in the elements of `inner_shape`, to go through `inner`. */
static bool see_through(struct layout *layout, const struct shape *shape,
                        const struct layout *inner, const struct shape *inner_shape)
{
    return layout_compose(inner, inner_shape, shape->rank, shape->dims, &layout->offset,
                          layout->strides);
}

static bool repeats_elements(const struct node *view)
{
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->shape.dims[axis] > 1 && view->layout.strides[axis] == 0)
            return true;
    return view->count > view->inputs[0]->count;
}

/* A view of resident elements is resident too, so a slice's offset stays out of the plan. One that
 * repeats elements is left lazy, so that as a result it gets memory of its full size. */
static void share_memory(struct node *view)
{
    const struct node *input = view->inputs[0];
    struct layout layout = view->layout;
    if (view->memory.buffer || !input->memory.buffer || repeats_elements(view))
        return;
    if (view->device && !node_is_on(input, view->device))
        return;
    if (see_through(&layout, &view->shape, &input->memory.layout, &input->shape))
        node_set_memory(view, input->memory.buffer, &layout);
}

static struct node *finish_view(struct graph *g, const struct node *draft)
{
    struct node *view = node_make(g, draft);
    view->has_checks =
        view->inputs[0]->has_checks && (node_is_reshape(view) || node_is_stretch(view));
    share_memory(view);
    return view;
}

static struct node *make_view(struct graph *g, struct node *input, const struct shape *shape,
                              const struct layout *layout, struct device *device)
{
    struct node draft = {.kind = NODE_VIEW,
                         .type = input->type,
                         .shape = *shape,
                         .device = device,
                         .layout = layout_tidy(layout, shape),
                         .n_inputs = 1,
                         .inputs = &input};
    if (input->label)
        share_memory(input); /* what it labels may have been realized since */
    else if (input->kind == NODE_VIEW && !input->memory.buffer &&
             see_through(&draft.layout, shape, &input->layout, &input->shape))
        input = input->inputs[0];
    return finish_view(g, &draft);
}

struct node *node_label(struct graph *g, struct node *input, int64_t label)
{
    struct layout layout = layout_contiguous(&input->shape);
    return finish_view(g, &(struct node){.kind = NODE_VIEW,
                                         .type = input->type,
                                         .shape = input->shape,
                                         .layout = layout_tidy(&layout, &input->shape),
                                         .label = label,
                                         .n_inputs = 1,
                                         .inputs = &input});
}

struct node *node_view(struct graph *g, struct node *input, const struct shape *shape,
                       const struct layout *layout)
{
    struct error err = {0};
    if (shape_check(shape, &err) != OK)
        graph_fail_with(g, &err);
    if (shape_equal(shape, &input->shape) && layout_is_contiguous(layout, shape))
        return input;
    return make_view(g, input, shape, layout, input->device);
}

struct node *node_pin(struct graph *g, struct node *input, struct device *device)
{
    if (input->device || !device)
        return input;
    struct layout layout = layout_contiguous(&input->shape);
    return make_view(g, input, &input->shape, &layout, device);
}

struct node *node_reshape(struct graph *g, struct node *input, const struct shape *shape)
{
    struct error err = {0};
    if (shape_check(shape, &err) != OK)
        graph_fail_with(g, &err);
    assert(shape_count(shape) == input->count);
    struct layout layout = layout_contiguous(shape);
    return node_view(g, input, shape, &layout);
}

struct shape shape_broadcast(struct graph *g, const struct shape *a, const struct shape *b)
{
    struct shape shape = a->rank >= b->rank ? *a : *b;
    const struct shape *shorter = a->rank >= b->rank ? b : a;
    for (int axis = 0; axis < shorter->rank; axis++) {
        int64_t *size = &shape.dims[shape.rank - shorter->rank + axis];
        if (*size == 1)
            *size = shorter->dims[axis];
        else if (shorter->dims[axis] != 1 && shorter->dims[axis] != *size)
            graph_fail(g, E_SHAPE, "shapes %s and %s do not broadcast together", shape_text(a).text,
                       shape_text(b).text);
    }
    return shape;
}

struct node *node_broadcast(struct graph *g, struct node *input, const struct shape *shape)
{
    if (shape_equal(shape, &input->shape))
        return input;
    struct layout source = layout_contiguous(&input->shape), layout = {0};
    int added = shape->rank - input->shape.rank;
    for (int axis = 0; axis < input->shape.rank; axis++) {
        int64_t size = input->shape.dims[axis];
        if (added < 0 || (size != 1 && size != shape->dims[added + axis]))
            graph_fail(g, E_SHAPE, "shape %s does not broadcast to %s",
                       shape_text(&input->shape).text, shape_text(shape).text);
        layout.strides[added + axis] = size == 1 ? 0 : source.strides[axis];
    }
    return node_view(g, input, shape, &layout);
}

struct node *node_permute(struct graph *g, struct node *input, const int *order)
{
    struct layout source = layout_contiguous(&input->shape), layout = {0};
    struct shape shape = {.rank = input->shape.rank};
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = input->shape.dims[order[axis]];
        layout.strides[axis] = source.strides[order[axis]];
    }
    return node_view(g, input, &shape, &layout);
}

struct node *node_transpose(struct graph *g, struct node *input)
{
    int order[MAX_RANK] = {0}, last = input->shape.rank - 1;
    for (int axis = 0; axis <= last; axis++)
        order[axis] = axis < last - 1 ? axis : 2 * last - 1 - axis;
    return node_permute(g, input, order);
}

struct node *node_slice(struct graph *g, struct node *input, int axis, int64_t start, int64_t count,
                        int64_t step)
{
    struct shape shape = input->shape;
    struct layout layout = layout_contiguous(&shape);
    shape.dims[axis] = count;
    layout.offset = count > 0 ? start * layout.strides[axis] : 0;
    layout.strides[axis] *= count > 1 ? step : 1;
    return node_view(g, input, &shape, &layout);
}

struct node *node_coordinate(struct graph *g, const struct shape *shape, int axis)
{
    struct layout layout = {0};
    layout.strides[axis] = 1;
    return node_view(g, node_iota(g, &(struct shape){1, {shape->dims[axis]}}), shape, &layout);
}

struct node *node_gather(struct graph *g, struct node *source, struct node *positions)
{
    assert(positions->type == TYPE_I64);
    return node_make(g, &(struct node){.kind = NODE_GATHER,
                                       .type = source->type,
                                       .shape = positions->shape,
                                       .has_checks = positions->has_checks,
                                       .n_inputs = 2,
                                       .inputs = (struct node *[]){source, positions}});
}

struct node *node_copy(struct graph *g, struct node *input)
{
    return node_make(g, &(struct node){.kind = NODE_COPY,
                                       .type = input->type,
                                       .shape = input->shape,
                                       .has_checks = input->has_checks,
                                       .n_inputs = 1,
                                       .inputs = &input});
}

struct node *node_contiguous(struct graph *g, struct node *input)
{
    bool scattered =
        input->memory.buffer && !layout_is_contiguous(&input->memory.layout, &input->shape);
    return scattered ? node_copy(g, input) : input;
}

struct node *node_transfer(struct graph *g, struct node *input, struct device *device)
{
    if (!input->device || input->device == device)
        return node_pin(g, input, device);
    input = node_contiguous(g, input);
    g->has_transfers = true;
    return node_make(g, &(struct node){.kind = NODE_TRANSFER,
                                       .type = input->type,
                                       .shape = input->shape,
                                       .device = device,
                                       .n_inputs = 1,
                                       .inputs = &input});
}
