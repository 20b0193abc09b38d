/* What matmul_plan.c and matmul_gpu_plan.c plan for. */
#pragma once

#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/matmul/matmul.h"
#include "kernels/matmul/shape.h"

enum {
    MATMUL_MAX_PARTS = 512
};

struct matmul_problem {
    const struct step *step;
    const struct opencl_facts *facts;
    struct tuning tuning;
    int64_t batches, m, n, k;
    int sum_bytes;
    bool along_k[2]; /* by side: whether the operand is best read along k */
};

/* Parts are whole k-tiles, so there may be fewer than asked for. */
static inline struct matmul_shape matmul_shape_of(const struct matmul_problem *problem,
                                                  int64_t tile_m, int64_t tile_n, int64_t tile_k,
                                                  int64_t parts)
{
    struct matmul_shape shape = {
        .batches = problem->batches,
        .tile_m = tile_m,
        .tile_n = tile_n,
        .tiles_down = divide_up(problem->m, tile_m),
        .tiles_across = divide_up(problem->n, tile_n),
        .part_length = round_up(divide_up(problem->k, parts), tile_k),
    };
    shape.parts = divide_up(problem->k, shape.part_length);
    shape.tiles = shape.parts * shape.batches * shape.tiles_down * shape.tiles_across;
    return shape;
}

/* The kernel is `best` or one before it. Leaves the plan as it is if no tile fits the device. */
void matmul_plan_for_gpu(const struct matmul_problem *problem, enum matmul_kernel best,
                         struct matmul_plan *plan);
/* The same for matmul_plan_like, with k in one part. */
void matmul_plan_like_for_gpu(const struct matmul_problem *problem,
                              const struct matmul_method *model, struct matmul_plan *plan);
