#include "ir/strided.h"

enum {
    MAX_EXCESS = 16, /* of a computed input over the view that is used of it */
    MAX_VISITS = 256,
};

struct strided_view strided_of(struct node *node)
{
    return (struct strided_view){node, node->shape, layout_contiguous(&node->shape)};
}

/* A view that ties its input to a device, or has memory of its own, is more than its strides. */
bool strided_enter_view(struct strided_view *strided)
{
    const struct node *view = strided->base;
    if (view->kind != NODE_VIEW || view->device != view->inputs[0]->device ||
        (view->memory.buffer && view->memory.buffer != view->inputs[0]->memory.buffer) ||
        !layout_compose(&view->layout, &view->shape, strided->shape.rank, strided->shape.dims,
                        &strided->layout.offset, strided->layout.strides))
        return false;
    strided->base = view->inputs[0];
    return true;
}

static bool is_whole_in_memory(const struct node *node)
{
    return node->memory.buffer && layout_is_contiguous(&node->memory.layout, &node->shape);
}

void strided_enter_views(struct strided_view *strided)
{
    for (struct strided_view next = *strided;
         !is_whole_in_memory(next.base) && strided_enter_view(&next); *strided = next) {
        const struct node *view = strided->base, *input = next.base;
        /* A check on an element that the view leaves out must not run. */
        int64_t most = input->has_checks ? view->count : MAX_EXCESS * view->count;
        if (input->count > most && !is_whole_in_memory(input))
            return;
    }
}

static unsigned varying_axes(struct strided_view strided, int *n_visits)
{
    while (strided_enter_view(&strided))
        continue;
    const struct node *node = strided.base;
    unsigned axes = 0;
    if (node->count == 1)
        return axes;
    if (node->kind == NODE_MAP && !node->memory.buffer && ++*n_visits < MAX_VISITS) {
        for (int i = 0; i < node->n_inputs; i++) {
            strided.base = node->inputs[i];
            axes |= varying_axes(strided, n_visits);
        }
        return axes;
    }
    for (int axis = 0; axis < strided.shape.rank; axis++)
        if (strided.shape.dims[axis] > 1 && strided.layout.strides[axis] != 0)
            axes |= 1U << axis;
    return axes;
}

unsigned strided_varying_axes(struct strided_view strided)
{
    return varying_axes(strided, &(int){0});
}
