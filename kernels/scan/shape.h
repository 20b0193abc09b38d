/* What the host passes to the kernel of a one-pass scan. This file is both C and OpenCL C. */
#ifndef SCAN_SHAPE_H
#define SCAN_SHAPE_H

#include "kernels/common/shapes.h"

/* A scan in one pass. Each row has `tiles`, which are the shares of both spans. */
struct tiled_scan_shape {
    struct unit_spans along;
    struct divisor tiles;
    long all_tiles;
};

enum {
    SCAN_SLABS = 2, /* in a subgroup's share of a tile */
    LOOKBACK_FAN_LOG2 = 5,
    /* In words, so that the counter and each entry have a cache line to themselves. */
    LOOKBACK_START = 16,
    LOOKBACK_SPREAD = 16,
};

#endif
