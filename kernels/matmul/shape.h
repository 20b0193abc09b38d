/* What the host passes to the kernels of a matrix product. This file is both C and OpenCL C. */
#ifndef MATMUL_SHAPE_H
#define MATMUL_SHAPE_H

/* How a matrix product deals out its work: each batch is cut into tiles, and k into parts. */
struct matmul_shape {
    long batches, parts, part_length;
    long tile_m, tile_n, tiles_down, tiles_across;
    long tiles; /* of all batches and parts */
};

/* An operand of a product as batches of contiguous lines in an array. It counts in elements. */
struct tma_operand {
    long offset, line_stride, batch_stride;
    long batches; /* 1 if they are all the same */
};

/* What a work-group writes when an operand is packed for TMA. */
enum {
    PACK_LINES = 32,
    PACK_VECTORS = 8,
};

#endif
