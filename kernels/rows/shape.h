/* What the host passes to the kernels of reductions and scans. This file is both C and OpenCL C. */
#ifndef ROWS_SHAPE_H
#define ROWS_SHAPE_H

#include "kernels/common/shapes.h"

/* How a reduction or a scan deals out its work. A work-group takes one share of the rows, and one
 * share, called a part, of the points along them. */
struct row_shape {
    struct unit_spans rows, along;
    struct divisor row_shares; /* of both spans together */
    long lanes_log2;           /* of the items that work on one row */
    long parts;
};

#endif
