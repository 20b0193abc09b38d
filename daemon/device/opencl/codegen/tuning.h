/* The values that fit kernels to a device. They change speed, and the order of a float sum, but no
 * other result. docs/kernels.md tells how GPUC_TUNING overrides them. */
#pragma once

#include "device/opencl/launch.h"

/* Each is a power of two, or else 0 or 1 for a switch. */
struct tuning {
    int group_size;      /* work-items; with 1, each walks a contiguous run, as suits a CPU */
    int group_points;    /* the least work that is worth a work-group */
    int groups_per_unit; /* how many work-groups keep a compute unit busy to the end */
    int vector_bytes;    /* of one load or store */
    int aligned_vectors; /* a vector must be aligned, and gathering one does not pay */
    int map_loads;       /* vectors that an item of a map asks for before it uses the first */
    int batch;           /* the same along a row */
    int part_batches;    /* the least that a lane does in one part of a row that is cut up */
    int row_lanes;       /* items that share a row when there are rows enough for all */
    int tile;            /* the side of a transposed tile */
    int small_triangle;  /* the most samples in the box of a triangle that one item draws */
    int strip_rows;      /* in the strips that a larger one is cut into */
    int sort_items;      /* keys that an item moves in a pass of a radix sort */
    int local_bytes;     /* the most local memory that a work-group takes */
    int long_indices;    /* 64-bit index arithmetic even where 32 bits would do */
    int inline_ptx;      /* the variants in kernels/nvidia/, on cards that have them */

    int aggregate_bytes;       /* of a work-group's table of groups */
    int aggregate_item_points; /* the least that an item folds, to pay for its part of that table */

    int matmul_wgmma; /* whether products on Hopper may use kernels/nvidia/warpgroups.cl */

    /* For measuring: each that is not 0 narrows what a matrix product may choose. */
    int matmul_m, matmul_n, matmul_k, matmul_item_n; /* of a GPU's tile */
    int matmul_parts;                                /* that k is cut into */
};

/* From any thread. */
struct tuning tuning_of(const struct opencl_facts *facts);
