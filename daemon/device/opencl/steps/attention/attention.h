/* The parts of STEP_ATTENTION's launcher: attention.c chooses a kernel and launches it, and
 * attention_source.c writes its program. It fuses nothing, so both tiers run it the same way, and
 * no length shapes a program. */
#pragma once

#include "device/opencl/codegen/generator.h"

/* A GPU that cannot build one of the last two falls back on those before it. */
enum attention_kernel {
    ATTENTION_ROWS,       /* kernels/attention/rows.cl */
    ATTENTION_CORES,      /* kernels/attention/cores_nvidia.cl, with mma.sync */
    ATTENTION_WARPGROUPS, /* the same with wgmma */
};

/* All that shapes the program. The kernels' files explain the names. */
struct attention_method {
    enum attention_kernel kernel;
    enum type type;
    int depth, tile_rows, tile_keys, items, columns;
    int block_rows;                                      /* for ATTENTION_ROWS */
    int stages, is_staggered, has_bias, has_bias_by_row; /* for the others */
};

/* The generator's `write`, for a struct attention_method. */
void attention_write(struct source *source, const void *method);
