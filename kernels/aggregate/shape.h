/* What the host passes to the kernel of an aggregate. This file is both C and OpenCL C. */
#ifndef AGGREGATE_SHAPE_H
#define AGGREGATE_SHAPE_H

/* A work-group's table of accumulators: `entries` in 2^copies_log2 copies, in room for `cells`.
 * So many `windows` of that length cover the positions; 0 for a table that is only a cache. */
struct table_shape {
    long entries, copies_log2, cells, windows;
};

#endif
