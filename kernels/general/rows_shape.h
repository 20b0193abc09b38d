/* What the host passes to the general kernels of reductions and scans. This file is both C and
 * OpenCL C. */
#ifndef GENERAL_ROWS_SHAPE_H
#define GENERAL_ROWS_SHAPE_H

#include "kernels/common/shapes.h"

/* Where the rows lie in a plain array. Each `side` neighbouring rows are interleaved, point by
 * point. */
struct row_layout {
    struct divisor side;
    long rows;
    long length, line; /* the points of a row, and of its last axis */
};

/* The order in which a row's terms are joined. A fused program has most of this as constants. */
struct row_order {
    struct unit_spans along; /* their shares are the parts, or the tiles of a scan in one pass */
    long width;              /* the points of a unit of `along.vector` */
    long batch, lanes_log2, parts;
    /* Of each `side` rows, the first so many join their widest units as reduce/batch.cl does. All
     * other units are joined as in rows/reduce_span.cl. */
    long pairwise_rows;
};

/* How the elements of a plain array become terms, and how results are stored. */
struct row_terms {
    long values_offset, predicates_offset, results_offset;
    long has_predicates;
    long value_bytes, result_bytes;
    unsigned long sign;     /* its bit; 0 for an unsigned type */
    unsigned long most;     /* of an element's bits; 1 for a bool, which may be any byte */
    unsigned long infinity; /* its bits; 0 for an integer */
    /* For extremes. */
    long wants_greatest, wants_position;
    unsigned long of_nothing;
};

struct rows_shape {
    struct row_layout layout;
    struct row_order order;
    struct row_terms terms;
    long saved_parts; /* if not 0, a row's terms are that many states which an earlier launch saved
                       */
    long group_rows;  /* that each work-group takes */
    struct divisor row_shares;
};

enum {
    ORDER_TREE_LEVELS = 11 /* for up to 1024 lanes, and as many points in a batch */
};

#endif
