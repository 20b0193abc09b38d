#include "tensor/axis_grouping.h"

static struct node *reduce_over_axes(struct graph *g, const struct grouping *grouping,
                                     enum reduce_op op, struct node *values, struct node *predicate)
{
    return node_reduce(g, op, values, predicate,
                       CONTAINER_OF(grouping, const struct axis_grouping, grouping)->axes);
}

/* Reduced axes keep a size of 1, so results broadcast as they are. */
static struct node *spread_axes(struct graph *g, const struct grouping *grouping,
                                struct node *results)
{
    (void)g;
    (void)grouping;
    return results;
}

struct axis_grouping axis_grouping(const struct shape *shape, unsigned axes)
{
    struct grouping grouping = {reduce_over_axes, spread_axes, .shape = *shape, .group_size = 1};
    for (int axis = 0; axis < shape->rank; axis++) {
        if (axes >> axis & 1) {
            grouping.group_size *= shape->dims[axis];
            grouping.shape.dims[axis] = 1;
        }
    }
    return (struct axis_grouping){grouping, axes};
}
