#include "ir/channels_last.h"

struct node *node_channels_first(struct graph *g, struct node *x)
{
    int order[MAX_RANK] = {0, x->shape.rank - 1};
    for (int axis = 2; axis < x->shape.rank; axis++)
        order[axis] = axis - 1;
    struct node *view = node_permute(g, x, order);
    if (view != x && !node_is_reshape(view))
        view->hides_channels_last = true;
    return view;
}

struct node *node_channels_last(struct graph *g, struct node *x)
{
    int order[MAX_RANK] = {0};
    for (int axis = 1; axis < x->shape.rank; axis++)
        order[axis] = axis + 1 < x->shape.rank ? axis + 1 : 1;
    return node_permute(g, x, order);
}
