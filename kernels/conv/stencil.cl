/* The program for a convolution of one channel by one filter, along two axes and with no stride. A
 * work-group copies what a tile of TILE_M x TILE_N results needs into local memory, padding
 * included. Each work-item then makes blocks of ITEM_M rows by one vector. Taps are added in order,
 * as in matmul/direct.cl.
 *
 * Requires from "generated.h", with the result's vectors along m:
 *   ITEM_M                           the rows of a block
 *   ITEMS                            the work-items in a work-group
 *   TAPS_DOWN, TAPS_ACROSS           the size of the filter
 *   DILATION_DOWN, DILATION_ACROSS   the distances between its taps */
#include "matmul/common.cl"

#if !defined(ITEM_M) || !defined(ITEMS) || !defined(TAPS_DOWN) || !defined(TAPS_ACROSS)
#error "define ITEM_M, ITEMS, TAPS_DOWN and TAPS_ACROSS first"
#endif
#if !defined(DILATION_DOWN) || !defined(DILATION_ACROSS)
#error "define DILATION_DOWN and DILATION_ACROSS first"
#endif

#define WIDTH SUM_WIDTH
#include "matmul/multiply.cl"

#define BLOCKS_ACROSS (TILE_N / SUM_WIDTH)
#define BLOCKS (TILE_M / ITEM_M * BLOCKS_ACROSS)
/* The vectors that one vector of results reads in a row of the patch. */
#define READ_VECTORS (1 + ((TAPS_ACROSS - 1) * DILATION_ACROSS + SUM_WIDTH - 1) / SUM_WIDTH)
#define PATCH_VECTORS (BLOCKS_ACROSS + READ_VECTORS - 1)
#define PATCH_COLUMNS (PATCH_VECTORS * SUM_WIDTH)
#define PATCH_ROWS (TILE_M + (TAPS_DOWN - 1) * DILATION_DOWN)
#define MOST_LOADS 20 /* that a work-item has in flight */

INLINE sum_t patch_element(const step_t *s, struct input_place corner, uint row, uint column)
{
    const uindex_t element = row * (uindex_t)WINDOWS(s).axes[0].pitch + column;
    return scalar_tap(s, corner, (struct input_place){element, {row, column}});
}

/* Fills some columns of the patch, `lanes` at a time. A work-item goes down its column. */
INLINE void columns_fill(const step_t *s, struct input_place corner, uint first, uint end,
                         uint lanes, local sum_t *patch)
{
    const uint step = ITEMS / lanes;
    for (uint column = first + (uint)ITEM % lanes; column < end; column += lanes) {
        for (uint row = (uint)ITEM / lanes; row < PATCH_ROWS; row += MOST_LOADS * step) {
            sum_t values[MOST_LOADS];
            FOR_EACH (i, MOST_LOADS)
                if (i * step < PATCH_ROWS)
                    values[i] =
                        patch_element(s, corner, min(row + i * step, PATCH_ROWS - 1U), column);
            FOR_EACH (i, MOST_LOADS)
                if (i * step < PATCH_ROWS && row + i * step < PATCH_ROWS)
                    patch[(row + i * step) * PATCH_COLUMNS + column] = values[i];
        }
    }
}

INLINE void patch_fill(const step_t *s, struct input_place corner, local sum_t *patch)
{
#if SERIAL
    for (uint row = 0; row < PATCH_ROWS; row++)
        for (uint column = 0; column < PATCH_COLUMNS; column++)
            patch[row * PATCH_COLUMNS + column] = patch_element(s, corner, row, column);
#else
    columns_fill(s, corner, 0, TILE_N, ITEMS < TILE_N ? ITEMS : TILE_N, patch);
    columns_fill(s, corner, TILE_N, PATCH_COLUMNS, ITEMS < 8 ? ITEMS : 8, patch);
#endif
}

/* Adds one row of the filter. A GPU reads whole vectors, and shifts them in its registers. */
INLINE sums_t add_taps(local const sums_t *from, const sum_t *weights, sums_t sums)
{
#if SERIAL
    local const sum_t *line = (local const sum_t *)from;
#else
    sums_t vectors[READ_VECTORS];
    FOR_EACH (i, READ_VECTORS)
        vectors[i] = from[i];
    const sum_t *line = (const sum_t *)vectors;
#endif
#pragma unroll
    for (int tap = 0; tap < TAPS_ACROSS; tap++) {
        sums_t values;
#pragma unroll
        for (int lane = 0; lane < SUM_WIDTH; lane++)
            LANE(sum_t, values, lane) = line[tap * DILATION_ACROSS + lane];
        sums = vector_multiply_add(values, (sums_t)weights[tap], sums);
    }
    return sums;
}

/* Unrolled, the rows of a block could share their reads, but would take so many registers that no
 * other work-group could load its patch meanwhile. */
INLINE void block_sum(const step_t *s, local const sums_t *from, sums_t *sums)
{
    FOR_EACH (i, ITEM_M)
        sums[i] = 0;
#pragma unroll 1
    for (int down = 0; down < TAPS_DOWN; down++) {
        sum_t weights[TAPS_ACROSS];
        FOR_EACH (tap, TAPS_ACROSS)
            weights[tap] = operand_at(s, RIGHT, ORIGIN, 0, down * TAPS_ACROSS + tap);
#pragma unroll
        for (int i = 0; i < ITEM_M; i++)
            sums[i] = add_taps(from + (i + down * DILATION_DOWN) * PATCH_VECTORS, weights, sums[i]);
    }
}

/* `p` is the point of the first lane, and `room` the results from there to the end of its row. */
INLINE void sums_store(const step_t *s, point p, index_t room, sums_t sums)
{
    if (RESULT_IN_VECTORS && room >= SUM_WIDTH) {
        vector_result(s, p, sums);
        return;
    }
    FOR_EACH (lane, SUM_WIDTH) {
        if (lane < room)
            scalar_result(s, p, LANE(sum_t, sums, lane));
        p.at[M_AXIS]++;
    }
}

KERNEL(ITEMS) matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    local sums_t patch[PATCH_ROWS * PATCH_VECTORS];
    const index_t rows = WINDOWS(s).axes[0].count.value, columns = WINDOWS(s).axes[1].count.value;
    const uint number = get_group_id(0), across = shape.tiles_across, down = shape.tiles_down;
    const index_t top = number / across % down * (index_t)TILE_M;
    const index_t left = number % across * (index_t)TILE_N;
    const index_t first = (number / across / down * rows + top) * columns + left;
    patch_fill(s, window_start(s, ORIGIN, first), (local sum_t *)patch);
    BARRIER();
    for (int block = ITEM; block < BLOCKS; block += ITEMS) {
        const int row = block / BLOCKS_ACROSS * ITEM_M, vector = block % BLOCKS_ACROSS;
        const index_t room = columns - left - vector * SUM_WIDTH;
        if (top + row >= rows || room <= 0)
            continue;
        sums_t sums[ITEM_M];
        block_sum(s, patch + row * PATCH_VECTORS + vector, sums);
        FOR_EACH (i, ITEM_M) {
            if (top + row + i >= rows)
                continue;
            point p = ORIGIN;
            p.at[M_AXIS] = first + (row + i) * columns + vector * SUM_WIDTH;
            sums_store(s, p, room, sums[i]);
        }
    }
}
