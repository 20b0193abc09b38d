/* What the host passes to the kernels that sort and select. This file is both C and OpenCL C. */
#ifndef ORDER_SHAPE_H
#define ORDER_SHAPE_H

#include "kernels/common/shapes.h"

/* How to get the code of a key (keys.cl) from its raw bits. */
struct key_format {
    long size_bytes, is_bool;
    unsigned long sign_bit;
    unsigned long infinity; /* its bits, or 0 if the key is not a float */
    unsigned long flip;     /* XOR with this comes last, for a sign or a descending order */
};

/* Where a sort's inputs start, and which of the optional arrays it has. */
struct sort_arrays {
    struct key_format format;
    long keys_offset_bytes, tags_offset;
    long takes_tags, gives_keys, gives_tags;
};

/* A sort of short rows. A work-group takes `group_rows` whole rows, or one of a row's `runs`. */
struct short_sort_shape {
    struct sort_arrays arrays;
    struct divisor length, runs;
    long rows, group_rows;
};

/* A radix sort: each row has `tiles` in `parts`, and `sum_lanes` items sum `lane_parts` each. */
struct radix_shape {
    struct sort_arrays arrays;
    struct divisor tiles, parts;
    long length, part_tiles_log2, sum_lanes, lane_parts, passes;
};

/* A selection of `wanted` from each row, above which `height` levels have `row_winners` in all. */
struct select_shape {
    long length, wanted, height, row_winners, flip;
};

enum {
    RADIX_MOST_PASSES = 8
};

enum {
    SELECT_FAN = 32,           /* the entries of a chunk */
    SELECT_GROUP_CHUNKS = 256, /* the chunks whose winners one work-group finds */
};

#endif
