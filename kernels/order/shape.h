/* What the host passes to the kernels that sort and select. This file is both C and OpenCL C. */
#ifndef ORDER_SHAPE_H
#define ORDER_SHAPE_H

#include "kernels/common/shapes.h"

/* A sort of short rows. A work-group takes `group_rows` whole rows, or one of a row's `runs`. */
struct short_sort_shape {
    struct divisor length, runs;
    long rows, group_rows, flip;
};

/* A radix sort: each row has `tiles` in `parts`, and `sum_lanes` items sum `lane_parts` each. */
struct radix_shape {
    struct divisor tiles, parts;
    long length, part_tiles_log2, sum_lanes, lane_parts, passes, flip;
};

/* A selection of `wanted` from each row, above which `height` levels have `row_winners` in all. */
struct select_shape {
    long length, wanted, height, row_winners, flip;
};

enum {
    SELECT_FAN = 32,           /* the entries of a chunk */
    SELECT_GROUP_CHUNKS = 256, /* the chunks whose winners one work-group finds */
};

#endif
