/* The program for a convolution of f16 or bf16 on Hopper's tensor cores. It adds in the order of
 * matmul/warpgroups_nvidia.cl, from stages of the same form, but no tensor map describes the
 * unfolded input. So every work-item copies a few vectors of each k-tile, STAGES - 1 ahead, while
 * wgmma works on the current one.
 *
 * Many layers have a short k, and spend their time in the epilogue. A work-group therefore makes
 * one tile, and is small enough that a compute unit runs several, which cover each other's waits.
 *
 * Requires from "generated.h", with both operands along k:
 *   STAGES                 the k-tiles that local memory holds
 *   COPY_WIDTH             the elements that lie side by side and aligned: 8, 4, 2 or 1
 *   right_address(s, p)    where the weights are
 *   result_prefetch(s, p)  asks the cache for what the epilogue loads at a point */
#include "generated.h"

#include "common/async_copy_nvidia.cl"
#include "matmul/common.cl"
#include "matmul/epilogue_nvidia.cl"
#include "matmul/hopper_nvidia.cl"

#if !defined(STAGES) || STAGES < 2 || TILE_M % 64 != 0 || TILE_K != 64 || OPERAND_WIDTH != 8
#error "STAGES must be at least 2, TILE_M a multiple of 64, and TILE_K 64 elements of 16 bits"
#endif

#ifndef COPY_WIDTH
#error "define COPY_WIDTH first"
#endif

#define ITEMS (2 * TILE_M)
#define LINE_VECTORS 8
#define STAGE_VECTORS ((TILE_M + TILE_N) * LINE_VECTORS)
/* A work-item copies one vector of every LINE_STEP lines. */
#define LINE_STEP (ITEMS / LINE_VECTORS)
#define ITEM_LINES(side) (EXTENT(side) / LINE_STEP)

#if TILE_M * TILE_N > STAGES * STAGE_VECTORS * OPERAND_WIDTH || TILE_N > 256 || IN_PARTS
#error "the stages must have room for the finished tile"
#endif

INLINE index_t item_line(const struct output_tile *tile, int side, int i)
{
    return (side == LEFT ? tile->m : tile->n) + (int)((uint)ITEM / LINE_VECTORS) + i * LINE_STEP;
}

/* Rows and columns past the end are zeros. Many copies of the last one would queue at its cache
 * line. */
INLINE struct input_place item_window(const step_t *s, const struct output_tile *tile, int i)
{
    const index_t m = item_line(tile, LEFT, i);
    struct input_place start = window_start(s, tile->batch, m);
    if (m >= DIM(s, M_AXIS))
        start.along[0] = (uindex_t)INDEX_MAX + 1; /* in the padding, with any tap */
    return start;
}

/* Starts to copy COPY_WIDTH elements, or writes zeros. */
INLINE void piece_copy(local operand_t *to, global const operand_t *from, bool is_read)
{
#if COPY_WIDTH == OPERAND_WIDTH
    async_copy_vector(to, from, is_read);
#elif COPY_WIDTH > 1
    ASYNC_COPY_BYTES(to, from, 2 * COPY_WIDTH, is_read);
#else
    *to = is_read ? *from : 0;
#endif
}

INLINE void pieces_copy(const step_t *s, const struct output_tile *tile,
                        const struct input_place *starts, index_t k, local operand_t *to)
{
    const struct input_place offset = tap_offset(s, k);
    const bool is_read = k < DIM(s, K_AXIS);
    FOR_EACH (i, ITEM_LINES(LEFT))
        piece_copy(to + i * LINE_STEP * TILE_K, tap_address(s, starts[i], offset),
                   is_read & tap_is_inside(s, starts[i], offset));
    FOR_EACH (i, ITEM_LINES(RIGHT)) {
        const index_t n = item_line(tile, RIGHT, i);
        const point p = operand_point(RIGHT, tile->batch, n, k);
        piece_copy(to + (TILE_M + i * LINE_STEP) * TILE_K, right_address(s, p),
                   is_read & (n < DIM(s, N_AXIS)));
    }
}

/* Starts to fill a stage with the k-tile from `first_k`, if there is one. A line's vectors are
 * swizzled by its number. */
INLINE void stage_copy(const step_t *s, const struct output_tile *tile,
                       const struct input_place *starts, index_t first_k, local uint4 *stage)
{
    if (first_k < DIM(s, K_AXIS)) {
        const uint item = ITEM;
        const index_t k = first_k + (int)(item % LINE_VECTORS * OPERAND_WIDTH);
        local operand_t *to = (local operand_t *)(stage + (item ^ item / LINE_VECTORS % 8));
        FOR_EACH (i, OPERAND_WIDTH / COPY_WIDTH)
            pieces_copy(s, tile, starts, k + i * COPY_WIDTH, to + i * COPY_WIDTH);
    }
    async_copy_commit();
}

/* Each wgmma takes two vectors of every line. */
INLINE void stage_multiply(local const uint4 *stage, uint warp, float *sums)
{
    const uint2 rows = operand_descriptor(stage + warp / 4 * 64 * LINE_VECTORS, 16);
    const uint2 columns = operand_descriptor(stage + TILE_M * LINE_VECTORS, 16);
    wgmma_fence();
    FOR_EACH (k_step, LINE_VECTORS / 2)
        wgmma_multiply_add(rows + (uint2)(2 * k_step, 0), columns + (uint2)(2 * k_step, 0), sums);
    wgmma_commit();
}

/* Brings what the epilogue will load, such as a residual, into the cache meanwhile. */
INLINE void tile_prefetch(const step_t *s, const struct output_tile *tile)
{
    const uint sector = 16, across = TILE_N / sector;
    point p = tile->batch;
    p.at[N_AXIS] = min(tile->n + (int)((uint)ITEM % across * sector), DIM(s, N_AXIS) - 1);
    FOR_EACH (i, TILE_M * across / ITEMS) {
        p.at[M_AXIS] = min(tile->m + (int)(((uint)ITEM + i * ITEMS) / across), DIM(s, M_AXIS) - 1);
        result_prefetch(s, p);
    }
}

INLINE void tile_multiply(const step_t *s, const struct output_tile *tile, local uint4 *stages,
                          uint warp, float *sums)
{
    struct input_place starts[ITEM_LINES(LEFT)];
    FOR_EACH (i, ITEM_LINES(LEFT))
        starts[i] = item_window(s, tile, i);
#pragma unroll 1
    for (int i = 0; i < STAGES - 1; i++)
        stage_copy(s, tile, starts, i * TILE_K, stages + i * STAGE_VECTORS);
    tile_prefetch(s, tile);
    uint current = 0, spare = (STAGES - 1) * STAGE_VECTORS;
#pragma unroll 1
    for (index_t k = 0; k < DIM(s, K_AXIS); k += TILE_K) {
        ASYNC_COPY_WAIT(STAGES - 2);
        if (COPY_WIDTH == 1) /* only ordinary stores need it */
            tiles_publish();
        BARRIER();
        stage_multiply(stages + current, warp, sums);
        stage_copy(s, tile, starts, k + (STAGES - 1) * TILE_K, stages + spare);
        wgmma_wait_all(sums);
        spare = current;
        current = current + STAGE_VECTORS < STAGES * STAGE_VECTORS ? current + STAGE_VECTORS : 0;
    }
}

/* Places past an edge store the last one again. With no branch between them, all of the loads of
 * the expression after the convolution can be in flight together. */
INLINE void epilogue_store_all(const step_t *s, epilogue_t *epilogue)
{
#if RESULT_IN_VECTORS
    const struct output_tile *tile = &epilogue->tile;
    const uint last_row = min(DIM(s, M_AXIS) - 1 - tile->m, (index_t)15), lane = (uint)ITEM % 32;
    const uint column =
        min((index_t)(lane * SUM_WIDTH % TILE_N), DIM(s, N_AXIS) - SUM_WIDTH - tile->n);
    point p = tile->batch;
    p.at[N_AXIS] = tile->n + (int)column;
#pragma unroll 8
    for (int i = 0; i < EPILOGUE_SIZE / WARP_STORE_SIZE; i++) {
        const uint row = min(i * (WARP_STORE_SIZE / TILE_N) + lane * SUM_WIDTH / TILE_N, last_row);
        p.at[M_AXIS] = tile->m + (int)row;
        vector_result(s, p, staged_vector(epilogue_at(epilogue, row, column)));
    }
#else
    epilogue_store_rest(s, epilogue);
#endif
}

KERNEL(ITEMS) matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    local uchar bytes[STAGES * STAGE_VECTORS * 16 + SWIZZLE_ALIGNMENT];
    local uint4 *stages = (local uint4 *)(bytes + -(uint)(size_t)bytes % SWIZZLE_ALIGNMENT);
    const struct output_tile tile = tile_at(s, shape, partials, get_group_id(0));
    const uint warp = warp_number();
    float sums[TILE_N / 2];
    FOR_EACH (i, TILE_N / 2)
        sums[i] = 0;
    tile_multiply(s, &tile, stages, warp, sums);
    BARRIER();
    epilogue_t epilogue = {(local staged_t *)stages + warp * EPILOGUE_SIZE};
    epilogue_fill(&epilogue, &tile, warp, 0, sums);
    if (epilogue.tile.m < DIM(s, M_AXIS))
        epilogue_store_all(s, &epilogue);
}
