/* Adding and removing a shape's axes. A set of axes has a bit for each. */
#pragma once

#include "ir/graph.h"
#include "ops/shape.h"

static inline unsigned all_axes(int rank)
{
    return (1U << rank) - 1;
}

/* Adds an axis before `axis`; fails if there is no room for another. */
void shape_insert_axis(struct graph *g, struct shape *shape, int axis, int64_t size);
struct shape shape_without_axes(const struct shape *shape, unsigned axes);
