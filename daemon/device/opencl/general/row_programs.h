/* The programs of kernels/general/rows.cl: a sum and a product of f32, of f64 and of integers, and
 * one for every extreme. */
#pragma once

#include "device/opencl/general/general.h"

struct row_program {
    struct compiled_program *program;
    struct compiled_program *one_pass; /* of `scan_one_pass`; NULL where there is no such scan */
    int group_size;
    size_t state_bytes;
    bool is_ordered; /* its result depends on the order of the terms */
};

/* The one that reduces elements of `type` by `op`. */
enum status row_program_get(struct launch *launch, enum reduce_op op, enum type type,
                            struct row_program *program);
enum status row_programs_request(struct launch *launch);
