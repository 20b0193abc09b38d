#include "tensor/axes.h"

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
