/* What the matrix product's kernels share. The generator puts before this:
 *
 *   operand_t, operands_t
 *                     the type in which operands are multiplied, and a run of RUN of them
 *   sum_t, sums_t     the type in which products are summed, and a run of SUM_RUN of them; the same
 *                     as the operands' except on tensor cores
 *   scalar_left, scalar_right, vector_left, vector_right
 *                     the operands' fused expressions, at one point or along a run
 *   scalar_result, vector_result
 *                     the fused stores of one sum, or of a run along n
 *   *_ALONG_K         whether an operand's runs lie along k, rather than along m or n
 *   IN_PARTS          whether k is cut into parts
 *   *_IN_RUNS         whether the vector function may be used
 *
 * A long k can be cut into parts, which different work-groups sum into `partials`. matmul_join then
 * adds them in order, so the answer does not depend on timing. No kernel reads what the results'
 * buffers held before. */

#define M_AXIS (RANK - 3)
#define N_AXIS (RANK - 2)
#define K_AXIS (RANK - 1)

/* `side` is a constant wherever a function that takes one is inlined, so choosing costs nothing. */
#define LEFT 0
#define RIGHT 1
#define EXTENT(side) ((side) == LEFT ? TILE_M : TILE_N)
#define ALONG_K(side) ((side) == LEFT ? LEFT_ALONG_K : RIGHT_ALONG_K)
#define IN_RUNS(side) ((side) == LEFT ? LEFT_IN_RUNS : RIGHT_IN_RUNS)

/* `partials` is null unless there are several parts. */
#define MATMUL_PARAMS STEP_PARAMS(args), struct matmul_shape shape, global sum_t *restrict partials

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

INLINE operands_t operand_run(const step_t *s, int side, point batch, index_t i, index_t k)
{
    const point p = operand_point(side, batch, i, k);
    return side == LEFT ? vector_left(s, p) : vector_right(s, p);
}

/* Some rows and columns of one batch, summed over one part of k. */
struct tile {
    point batch;
    uint batch_number;
    index_t m, n, k_begin, k_end;
    global sum_t *partials; /* of this batch and part; only IN_PARTS */
};

/* Rows of partial sums are padded to whole runs. */
INLINE long partials_pitch(const step_t *s)
{
    return (DIM(s, N_AXIS) + SUM_RUN - 1) / SUM_RUN * SUM_RUN;
}

/* Tiles are numbered down bands of a few rows, so that those which run together share their
 * operands in the cache. A layer is one batch of one part. */
INLINE struct tile tile_at(const step_t *s, struct matmul_shape shape, global sum_t *partials,
                           uint number)
{
    const uint band_rows = 8, rows = shape.tiles_down, columns = shape.tiles_across;
    const uint layer = number / (rows * columns), in_layer = number % (rows * columns);
    const uint first_row = in_layer / columns / band_rows * band_rows;
    const uint in_band = in_layer - first_row * columns, height = min(band_rows, rows - first_row);
    const long k_begin = layer / (uint)shape.batches * shape.part_length;
    return (struct tile){
        .batch = unravel(s, ORIGIN, layer % (uint)shape.batches, 0, M_AXIS, -1),
        .batch_number = layer % (uint)shape.batches,
        .m = (first_row + in_band % height) * (index_t)shape.tile_m,
        .n = in_band / height * (index_t)shape.tile_n,
        .k_begin = k_begin,
        .k_end = min(k_begin + shape.part_length, (long)DIM(s, K_AXIS)),
        .partials = partials + (IN_PARTS ? layer * partials_pitch(s) * DIM(s, M_AXIS) : 0),
    };
}

/* Takes the sum of all of k at a row and a column of the tile. One outside the product is dropped.
 */
INLINE void tile_deliver_one(const step_t *s, const struct tile *tile, int row, int column,
                             sum_t sum)
{
    point p = tile->batch;
    const index_t m = p.at[M_AXIS] = tile->m + row, n = p.at[N_AXIS] = tile->n + column;
    if (m < DIM(s, M_AXIS) && n < DIM(s, N_AXIS))
        scalar_result(s, p, sum);
}

/* The same for the run that starts there, and for a part of k too. */
INLINE void tile_deliver(const step_t *s, const struct tile *tile, int row, int column, sums_t sums)
{
    point p = tile->batch;
    const index_t m = p.at[M_AXIS] = tile->m + row, n = p.at[N_AXIS] = tile->n + column;
    if (m >= DIM(s, M_AXIS) || n >= DIM(s, N_AXIS))
        return;
    if (IN_PARTS) {
        *(global sums_t *)(tile->partials + m * partials_pitch(s) + n) = sums;
    } else if (RESULT_IN_RUNS && (ALIGNED_VECTORS || n + SUM_RUN <= DIM(s, N_AXIS))) {
        vector_result(s, p, sums);
    } else {
        FOR_EACH (lane, SUM_RUN)
            tile_deliver_one(s, tile, row, column + lane, LANE(sum_t, sums, lane));
    }
}

/* One work-item for each element of the product. */
kernel void matmul_join(MATMUL_PARAMS)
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
