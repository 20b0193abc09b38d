#include "ir/strided.h"

#include <math.h>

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

/* The most that an i64 can be, if it is made of positions and of constants by sums and products,
 * and none is negative. Else NaN. */
static double natural_bound(const struct node *node, int *n_visits)
{
    if (node->type != TYPE_I64 || ++*n_visits > MAX_VISITS)
        return NAN;
    if (node->kind == NODE_SCALAR)
        return node->number.free || node->number.value.i < 0 ? NAN : (double)node->number.value.i;
    if (node->kind == NODE_IOTA)
        return (double)node->count;
    if (node->kind == NODE_VIEW && !node->memory.buffer)
        return natural_bound(node->inputs[0], n_visits);
    if (node->kind != NODE_MAP || node->memory.buffer || (node->op != OP_ADD && node->op != OP_MUL))
        return NAN;
    double a = natural_bound(node->inputs[0], n_visits),
           b = natural_bound(node->inputs[1], n_visits);
    return node->op == OP_ADD ? a + b : a * b;
}

/* As in arange(n) >= 0, which is how exported models say that every query sees the same keys. */
static bool always_holds(const struct node *map, int *n_visits)
{
    return map->op == OP_LE && natural_bound(map->inputs[0], n_visits) == 0 &&
           natural_bound(map->inputs[1], n_visits) <= (double)MAX_ELEMENTS;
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
        if (always_holds(node, n_visits))
            return axes;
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
