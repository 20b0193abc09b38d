/* The program for a small or skinny product of f16 or bf16 on tensor cores. Such a product waits
 * for memory, so it gets tiles small enough to occupy the card without cutting k, and each
 * work-group asks for as much of its operands at once as a ring of deep k-tiles in local memory
 * holds.
 *
 * Two slices of warps take the k-steps in turn. At the end both leave their sums in local memory,
 * and every work-item adds and stores whole vectors of them.
 *
 * Requires from "generated.h", besides what the included files list:
 *   LEFT_IS_PLAIN, RIGHT_IS_PLAIN          whether an operand is only loaded
 *   left_address(s, p), right_address(s, p)
 *                                          where it then lies
 *   result_prefetch(s, p)                  asks the cache for what the epilogue loads at a point */
#include "generated.h"

#include "common/async_copy_nvidia.cl"
#include "matmul/common.cl"
#include "matmul/k_tile.cl"
#include "matmul/tiles_nvidia.cl"

#ifdef WINDOW_RANK
#define LEFT_IS_PLAIN 1
#endif

#if !defined(LEFT_IS_PLAIN) || !defined(RIGHT_IS_PLAIN) || SLICES != 2 || SUM_WIDTH != 4
#error "define LEFT_IS_PLAIN and RIGHT_IS_PLAIN first, with 2 SLICES and a SUM_WIDTH of 4"
#endif

#define IS_COPIED(side) (IN_VECTORS(side) && ((side) == LEFT ? LEFT_IS_PLAIN : RIGHT_IS_PLAIN))
#define RING_BYTES (152 * 1024)
#define STAGES (RING_BYTES / (BUFFER_SIZE * (int)sizeof(operand_t)))

#define SUMS_PITCH (TILE_N + 8) /* which puts the rows that a warp writes in different banks */
#define ROW_VECTORS (TILE_N / SUM_WIDTH)
#define ITEM_RESULTS (TILE_M * ROW_VECTORS / ITEMS)

INLINE void left_copy(const step_t *s, point p, local operand_t *to, bool is_read)
{
#ifdef WINDOW_RANK
    const struct input_place start = window_start(s, p, p.at[M_AXIS]);
    const struct input_place offset = tap_offset(s, p.at[K_AXIS]);
    async_copy_vector(to, tap_address(s, start, offset), is_read & tap_is_inside(s, start, offset));
#else
    async_copy_vector(to, left_address(s, p), is_read);
#endif
}

/* Starts to bring the k-tile at `k` into a buffer. Its first `padding` values of k are zeros. */
INLINE void k_tile_copy(const step_t *s, const struct output_tile *tile, index_t k, uint padding,
                        local operand_t *buffer)
{
    FOR_EACH_VECTOR (side, iteration) {
        local operand_t *to = vector_in_buffer(buffer, side, iteration);
        if (IS_COPIED(side)) {
            const uint2 start = item_start(side) + iteration_start(side, iteration);
            const point p = operand_point(side, tile->batch, vector_line(s, tile, side, start.x),
                                          k + (int)start.y);
            if (side == LEFT)
                left_copy(s, p, to, start.y >= padding);
            else
                async_copy_vector(to, right_address(s, p), start.y >= padding);
        } else {
            *(local operands_t *)to = vector_fetch(s, tile, side, iteration, k, padding);
        }
    }
}

INLINE void k_tile_multiply(local const operand_t *buffer, accumulators_t *accumulators)
{
    fragments_t fragments[2];
    fragments_read(buffer, SLICE, &fragments[0]);
    FOR_EACH (i, K_STEPS / SLICES) {
        if (i + 1 < K_STEPS / SLICES)
            fragments_read(buffer, SLICE + (i + 1) * SLICES, &fragments[(i + 1) % 2]);
        fragments_multiply(&fragments[i % 2], accumulators);
    }
}

/* The row and column of a vector of results that this work-item stores. */
INLINE uint2 result_place(int number)
{
    const uint vector = ITEM + number * ITEMS;
    return (uint2)(vector / ROW_VECTORS, vector % ROW_VECTORS * SUM_WIDTH);
}

/* A bias comes from as far away as the weights do. */
INLINE void results_prefetch(const step_t *s, const struct output_tile *tile)
{
    point p = tile->batch;
    p.at[M_AXIS] = min(tile->m + (int)result_place(0).x, DIM(s, M_AXIS) - 1);
    p.at[N_AXIS] = min(tile->n + (int)result_place(0).y, DIM(s, N_AXIS) - 1);
    result_prefetch(s, p);
}

INLINE void results_store(const step_t *s, const struct output_tile *tile,
                          const accumulators_t *accumulators, local float *staged)
{
    const uint lane = (uint)ITEM % 32;
    const uint2 first = warp_origin() + (uint2)(SLICE * TILE_M + lane / 4, lane % 4 * 2);
    BARRIER();
    FOR_EACH_MMA (m, n) {
        local float *to = staged + (first.x + 16 * m) * SUMS_PITCH + first.y + 8 * n;
        *(local float2 *)to = accumulators->sums[m][n].lo;
        *(local float2 *)(to + 8 * SUMS_PITCH) = accumulators->sums[m][n].hi;
    }
    BARRIER();
    FOR_EACH (i, ITEM_RESULTS) {
        const uint2 at = result_place(i);
        local const sums_t *sums = (local const sums_t *)(staged + at.x * SUMS_PITCH + at.y);
        tile_store(s, tile, at.x, at.y, sums[0] + sums[TILE_M * SUMS_PITCH / SUM_WIDTH]);
    }
}

KERNEL(ITEMS) matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    local operands_t memory[STAGES * BUFFER_SIZE / OPERAND_WIDTH];
    local operand_t *ring = (local operand_t *)memory;
    const struct output_tile tile = tile_at(s, shape, partials, get_group_id(0));
    const uint padding = (uint)(tile.k_begin - tile.k_end) % TILE_K;
    index_t k = tile.k_begin - (int)padding;
#pragma unroll 1
    for (int stage = 0; stage < STAGES - 1; stage++) {
        if (k + stage * TILE_K < tile.k_end)
            k_tile_copy(s, &tile, k + stage * TILE_K, stage ? 0 : padding,
                        ring + stage * BUFFER_SIZE);
        async_copy_commit();
    }
    results_prefetch(s, &tile);

    accumulators_t accumulators = {0};
#pragma unroll 1
    for (uint stage = 0, free_stage = STAGES - 1; k < tile.k_end; k += TILE_K) {
        ASYNC_COPY_WAIT(STAGES - 2);
        BARRIER();
        const index_t ahead = k + (STAGES - 1) * TILE_K;
        if (ahead < tile.k_end)
            k_tile_copy(s, &tile, ahead, 0, ring + free_stage * BUFFER_SIZE);
        async_copy_commit();
        k_tile_multiply(ring + stage * BUFFER_SIZE, &accumulators);
        free_stage = stage;
        stage = stage + 1 < STAGES ? stage + 1 : 0;
    }
    results_store(s, &tile, &accumulators, (local float *)memory);
}
