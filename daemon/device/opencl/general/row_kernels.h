/* Reduces or scans one accumulator of a launch's step, whose terms are in plain arrays. */
#pragma once

#include "device/opencl/general/row_order.h"
#include "device/opencl/general/synthetic.h"

struct row_arrays {
    /* An element for each point. Where the method runs across rows, the last row axis comes last.
     */
    struct plain_array values;
    struct plain_array predicates; /* has TYPE_NONE if every point counts */
    /* An element for each row, or for a scan for each point in the order of `values`. */
    struct plain_array results;
};

enum status row_kernels_run(struct launch *launch, const struct row_method *fused,
                            enum reduce_op op, const struct row_arrays *arrays);
