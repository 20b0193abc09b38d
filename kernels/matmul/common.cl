/* What every program of the matrix product has: the way to its operands and its result, the
 * numbering of tiles, and the kernel that joins the parts of k.
 *
 * A long k can be cut into parts (split-K), which different work-groups sum into `partials`.
 * matmul_join then adds them in order, so the answer does not depend on timing. No kernel reads
 * what the results' buffers held before.
 *
 * Requires from "generated.h":
 *   TILE_M, TILE_N    the rows and columns of a tile of the result
 *   TILE_K            the depth of a k-tile, the stretch of both operands that is read at a time
 *   OPERAND_WIDTH     the operands in a vector
 *   SUM_WIDTH         the sums in a vector
 *   IN_PARTS          whether k is cut into parts
 *   LEFT_ALONG_K, RIGHT_ALONG_K
 *                     whether an operand's vectors lie along k, rather than along m or n
 *   LEFT_IN_VECTORS, RIGHT_IN_VECTORS, RESULT_IN_VECTORS
 *                     whether the side's vector function may be used
 *   operand_t, operands_t
 *                     the type in which operands are multiplied, and a vector of them
 *   sum_t, sums_t     the type in which products are summed, and a vector of them; the same as the
 *                     operands' except on tensor cores
 *   scalar_left(s, p), scalar_right(s, p), vector_left(s, p), vector_right(s, p)
 *                     the operands' fused expressions, at a point or along the vector from it
 *   scalar_result(s, p, sum), vector_result(s, p, sums)
 *                     the epilogue: the fused stores of one sum, or of a vector along n; or, if
 *                     SCREEN_ADDS is defined, what matmul/screen.cl lists */
#ifndef MATMUL_COMMON_CL
#define MATMUL_COMMON_CL

#include "generated.h"
#include "matmul/shape.h"

#if !defined(TILE_M) || !defined(TILE_N) || !defined(TILE_K)
#error "define TILE_M, TILE_N and TILE_K first"
#endif
#if !defined(OPERAND_WIDTH) || !defined(SUM_WIDTH) || !defined(IN_PARTS)
#error "define OPERAND_WIDTH, SUM_WIDTH and IN_PARTS first"
#endif
#if !defined(LEFT_ALONG_K) || !defined(RIGHT_ALONG_K)
#error "define LEFT_ALONG_K and RIGHT_ALONG_K first"
#endif
#if !defined(LEFT_IN_VECTORS) || !defined(RIGHT_IN_VECTORS) || !defined(RESULT_IN_VECTORS)
#error "define LEFT_IN_VECTORS, RIGHT_IN_VECTORS and RESULT_IN_VECTORS first"
#endif

/* The step's last three axes. Those before them number the batches. */
#define M_AXIS (RANK - 3)
#define N_AXIS (RANK - 2)
#define K_AXIS (RANK - 1)

#ifdef WINDOW_RANK
#include "conv/unfold.cl"
#endif

#ifdef SCREEN_ADDS
#include "matmul/screen.cl"
#endif

/* `side` is a constant wherever a function that takes one is inlined, so choosing costs nothing. */
#define LEFT 0
#define RIGHT 1
#define EXTENT(side) ((side) == LEFT ? TILE_M : TILE_N)
#define ALONG_K(side) ((side) == LEFT ? LEFT_ALONG_K : RIGHT_ALONG_K)
#define IN_VECTORS(side) ((side) == LEFT ? LEFT_IN_VECTORS : RIGHT_IN_VECTORS)

/* The parameters that most kernels start with. `partials` is null unless IN_PARTS. */
#define MATMUL_PARAMS(args, shape, partials) \
    STEP_PARAMS(args), struct matmul_shape shape, global sum_t *restrict partials

/* `i` is m on the left and n on the right. */
INLINE point operand_point(int side, point batch, index_t i, index_t k)
{
    batch.at[M_AXIS + side] = i;
    batch.at[K_AXIS] = k;
    return batch;
}

INLINE operand_t operand_at(const step_t *s, int side, point batch, index_t i, index_t k)
{
    const point p = operand_point(side, batch, i, k);
    return side == LEFT ? scalar_left(s, p) : scalar_right(s, p);
}

INLINE operands_t operand_vector(const step_t *s, int side, point batch, index_t i, index_t k)
{
    const point p = operand_point(side, batch, i, k);
    return side == LEFT ? vector_left(s, p) : vector_right(s, p);
}

/* Some rows and columns of one batch, summed over one part of k. */
struct output_tile {
    point batch;
    uint batch_number;
    index_t m, n, k_begin, k_end;
    global sum_t *partials; /* of this batch and part; only IN_PARTS */
};

/* Rows of partial sums are padded to whole vectors. */
INLINE long partials_pitch(const step_t *s)
{
    return (DIM(s, N_AXIS) + SUM_WIDTH - 1) / SUM_WIDTH * SUM_WIDTH;
}

/* Tiles are numbered down bands of a few rows, so that those which run together share their
 * operands in the cache. A layer is one batch of one part. */
INLINE struct output_tile tile_at(const step_t *s, struct matmul_shape shape,
                                  global sum_t *partials, uint number)
{
    const uint band_rows = 8, rows = shape.tiles_down, columns = shape.tiles_across;
    const uint layer = number / (rows * columns), in_layer = number % (rows * columns);
    const uint first_row = in_layer / columns / band_rows * band_rows;
    const uint in_band = in_layer - first_row * columns, height = min(band_rows, rows - first_row);
    const long k_begin = layer / (uint)shape.batches * shape.part_length;
    return (struct output_tile){
        .batch = unravel(s, ORIGIN, layer % (uint)shape.batches, 0, M_AXIS, -1),
        .batch_number = layer % (uint)shape.batches,
        .m = (first_row + in_band % height) * (index_t)shape.tile_m,
        .n = in_band / height * (index_t)shape.tile_n,
        .k_begin = k_begin,
        .k_end = min(k_begin + shape.part_length, (long)DIM(s, K_AXIS)),
        .partials = partials + (IN_PARTS ? layer * partials_pitch(s) * DIM(s, M_AXIS) : 0),
    };
}

/* Stores the finished sum at a row and a column of the tile, unless that is outside the product. */
INLINE void tile_store_one(const step_t *s, const struct output_tile *tile, int row, int column,
                           sum_t sum)
{
    point p = tile->batch;
    const index_t m = p.at[M_AXIS] = tile->m + row, n = p.at[N_AXIS] = tile->n + column;
    if (m < DIM(s, M_AXIS) && n < DIM(s, N_AXIS))
        scalar_result(s, p, sum);
}

/* Stores the vector of sums that starts at a row and a column of the tile: in `partials` if
 * IN_PARTS, and else in the result. */
INLINE void tile_store(const step_t *s, const struct output_tile *tile, int row, int column,
                       sums_t sums)
{
    point p = tile->batch;
    const index_t m = p.at[M_AXIS] = tile->m + row, n = p.at[N_AXIS] = tile->n + column;
    if (m >= DIM(s, M_AXIS) || n >= DIM(s, N_AXIS))
        return;
    if (IN_PARTS) {
        *(global sums_t *)(tile->partials + m * partials_pitch(s) + n) = sums;
    } else if (RESULT_IN_VECTORS && (ALIGNED_VECTORS || n + SUM_WIDTH <= DIM(s, N_AXIS))) {
        vector_result(s, p, sums);
    } else {
        FOR_EACH (lane, SUM_WIDTH)
            tile_store_one(s, tile, row, column + lane, LANE(sum_t, sums, lane));
    }
}

/* Adds up the parts of k, with one work-item for each element of the product. */
kernel void matmul_join(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    const long rows = shape.batches * DIM(s, M_AXIS);
    if (get_global_id(0) >= rows * DIM(s, N_AXIS))
        return;
    index_t row = get_global_id(0);
    const index_t n = divide(&row, s->sizes->dim[N_AXIS]);
    sum_t sum = 0;
#pragma unroll 4
    for (long part = 0; part < shape.parts; part++)
        sum += partials[(part * rows + row) * partials_pitch(s) + n];
    scalar_result(s, unravel(s, ORIGIN, get_global_id(0), 0, K_AXIS, -1), sum);
}

#endif
