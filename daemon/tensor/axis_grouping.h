/* The grouping of an array's elements along some of its axes, which keep a size of 1. */
#pragma once

#include "tensor/aggregate.h"

struct axis_grouping {
    struct grouping grouping;
    unsigned axes;
};

struct axis_grouping axis_grouping(const struct shape *shape, unsigned axes);
