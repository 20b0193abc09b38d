/* The program for the product of f16, bf16 or tf32 on Hopper's tensor cores. The kernel is
 * persistent: a work-group makes one tile after another. Its warps are specialized:
 *
 * - The last warp is the producer. It has TMA bring k-tiles of both operands, 128 bytes deep, into
 *   a ring of stages in local memory, and runs ahead, into the next tile too, as far as the ring
 *   allows.
 * - The others are consumers. Each four, a warpgroup, multiply 64 of the tile's rows straight from
 *   the stages, and meanwhile store the tile before (matmul/epilogue_nvidia.cl).
 *
 * A stage has one mbarrier to say that it is full and one to say that it is empty; the work-group
 * has no barrier after its start. TMA reads zeros past every edge, so edges need no code. It cannot
 * evaluate an expression, so each operand is a plain array: in place, or as matmul/pack_nvidia.cl
 * wrote it.
 *
 * Requires only what the included files list, with whole warpgroups and 8 vectors in TILE_K. */
#include "matmul/common.cl"
#include "matmul/hopper_nvidia.cl"
#include "matmul/pack_nvidia.cl"
#include "matmul/shape.h"

/* Either file defines an epilogue_t, which has EPILOGUE_SIZE of staged_t in local memory. For
 * each tile it is prepared, advances with each k-tile, and takes the sums. */
#if defined(SCREEN_ADDS) && !IN_PARTS
#include "matmul/screen_nvidia.cl"
#else
#include "matmul/epilogue_nvidia.cl"
#endif

#if TILE_M % 64 != 0 || TILE_K != 8 * OPERAND_WIDTH
#error "TILE_M must be a multiple of 64, and TILE_K 128 bytes"
#endif

#define WARPS (TILE_M / 16) /* the consumers */
#define LINE_BYTES 128
#define LINE (LINE_BYTES / (int)sizeof(operand_t)) /* the same as TILE_K */
#define BOX_BYTES (64 * LINE_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * LINE_BYTES)
#define EPILOGUE_BYTES (WARPS * EPILOGUE_SIZE * (int)sizeof(staged_t))
/* A compute unit has 227 KiB of local memory. */
#define STAGES ((224 * 1024 - EPILOGUE_BYTES) / STAGE_BYTES)

struct group_memory {
    uchar stages[STAGES][STAGE_BYTES];
    struct tensor_map maps[2];
    staged_t epilogues[WARPS][EPILOGUE_SIZE];
    ulong full[STAGES], empty[STAGES];
};

/* The producer and the consumers each go round the ring in order. `parity` flips with each lap. */
struct ring_position {
    uint stage, parity;
};

INLINE struct ring_position ring_next(struct ring_position position)
{
    return position.stage + 1 < STAGES ? (struct ring_position){position.stage + 1, position.parity}
                                       : (struct ring_position){0, position.parity ^ 1};
}

INLINE local uchar *side_in(local struct group_memory *memory, struct ring_position position,
                            int side)
{
    return memory->stages[position.stage] + (side == LEFT ? 0 : TILE_M * LINE_BYTES);
}

/* Writes an operand's tensor map. If its lines lie along k, a k-tile is one box; if across, a box
 * for each 64 rows or columns. A whole warp runs this together. */
INLINE void operand_publish(const step_t *s, int side, global const operand_t *array,
                            struct tma_operand layout, local struct tensor_map *draft,
                            global struct tensor_map *map)
{
    const uint2 lengths = (uint2)((uint)DIM(s, K_AXIS), (uint)DIM(s, M_AXIS + side));
    draft->words[ITEM % 32] = 0;
    SYNC_WARP();
    if (ITEM % 32 == 0)
        tensor_map_describe(draft, array + layout.offset,
                            (uint3)(ALONG_K(side) ? lengths : lengths.yx, (uint)layout.batches),
                            (ulong2)(layout.line_stride, layout.batch_stride) * sizeof(operand_t),
                            (uint2)(LINE, ALONG_K(side) ? EXTENT(side) : TILE_K));
    SYNC_WARP();
    tensor_map_publish(map, draft);
}

/* Starts to load one side of a stage from `at`, which is (i, k, batch). */
INLINE void side_copy(local struct group_memory *memory, struct ring_position position, int side,
                      global const struct tensor_map *maps, uint3 at)
{
    UNROLLED
    for (int box = 0; box < (ALONG_K(side) ? 1 : EXTENT(side) / LINE); box++)
        tma_load(side_in(memory, position, side) + box * BOX_BYTES, &maps[side],
                 ALONG_K(side) ? at.yxz : at + (uint3)(box * LINE, 0, 0),
                 &memory->full[position.stage]);
}

/* The producer, which one work-item runs. An operand of one batch serves every batch. */
INLINE void copy_tiles(const step_t *s, struct matmul_shape shape, uint2 operand_batches,
                       global const struct tensor_map *maps, local struct group_memory *memory)
{
    tensor_map_acquire(&maps[LEFT]);
    tensor_map_acquire(&maps[RIGHT]);
    struct ring_position position = {0, 0};
    for (uint number = get_group_id(0); number < shape.tiles; number += get_num_groups(0)) {
        const struct output_tile tile = tile_at(s, shape, 0, number);
        const uint2 batch = min((uint2)tile.batch_number, operand_batches - 1);
        for (uint k = tile.k_begin; k < (uint)tile.k_end; k += TILE_K) {
            mbarrier_wait(&memory->empty[position.stage], position.parity ^ 1);
            mbarrier_arrive_expecting(&memory->full[position.stage], STAGE_BYTES);
            side_copy(memory, position, LEFT, maps, (uint3)((uint)tile.m, k, batch.x));
            side_copy(memory, position, RIGHT, maps, (uint3)((uint)tile.n, k, batch.y));
            position = ring_next(position);
        }
    }
}

/* A k-step is the 32 bytes of k that one wgmma takes: part of each line, or 16 whole lines. */
INLINE uint2 k_step_descriptor(local const uchar *start, int side, int k_step)
{
    const uint step_bytes = ALONG_K(side) ? 32 : 16 * LINE_BYTES;
    return operand_descriptor(start, BOX_BYTES) + (uint2)(k_step * step_bytes / 16, 0);
}

INLINE void stage_multiply(local struct group_memory *memory, struct ring_position position,
                           uint warp, float *sums)
{
    local const uchar *rows = side_in(memory, position, LEFT) + warp / 4 * BOX_BYTES;
    local const uchar *columns = side_in(memory, position, RIGHT);
    mbarrier_wait(&memory->full[position.stage], position.parity);
    wgmma_fence();
    UNROLLED
    for (int k_step = 0; k_step < LINE_BYTES / 32; k_step++)
        wgmma_multiply_add(k_step_descriptor(rows, LEFT, k_step),
                           k_step_descriptor(columns, RIGHT, k_step), sums);
    wgmma_commit();
}

INLINE void stage_release(local struct group_memory *memory, uint stage)
{
    if (ITEM % 32 == 0)
        mbarrier_arrive(&memory->empty[stage]);
}

/* A stage's products are still running when the next one's start, so it is released an iteration
 * late. */
INLINE void tile_multiply(const step_t *s, const struct output_tile *tile,
                          local struct group_memory *memory, struct ring_position *position,
                          uint warp, float *sums, epilogue_t *epilogue)
{
    uint busy_stage = 0;
    for (uint k = tile->k_begin; k < (uint)tile->k_end; k += TILE_K) {
        stage_multiply(memory, *position, warp, sums);
        if (k > (uint)tile->k_begin)
            stage_release(memory, busy_stage);
        busy_stage = position->stage;
        *position = ring_next(*position);
        epilogue_advance(s, epilogue);
    }
    wgmma_wait_all(sums);
    stage_release(memory, busy_stage);
}

/* A consumer. */
INLINE void multiply_tiles(const step_t *s, struct matmul_shape shape, global sum_t *partials,
                           local struct group_memory *memory, uint warp)
{
    struct ring_position position = {0, 0};
    epilogue_t epilogue = epilogue_start(memory->epilogues[warp]);
    for (uint number = get_group_id(0); number < shape.tiles; number += get_num_groups(0)) {
        const struct output_tile tile = tile_at(s, shape, partials, number);
        float sums[TILE_N / 2];
        FOR_EACH (i, TILE_N / 2)
            sums[i] = 0;
        epilogue_prepare(s, &epilogue, &tile);
        tile_multiply(s, &tile, memory, &position, warp, sums, &epilogue);
        epilogue_take(s, &epilogue, &tile, warp, sums);
    }
    epilogue_store_rest(s, &epilogue);
}

/* `maps` has room for two from each work-group. */
KERNEL(32 * (WARPS + 1))
matmul(MATMUL_PARAMS(args, shape, partials), global const operand_t *left,
       struct tma_operand left_layout, global const operand_t *right,
       struct tma_operand right_layout, global struct tensor_map *maps)
{
    BIND_STEP(s, args);
    local uchar bytes[sizeof(struct group_memory) + SWIZZLE_ALIGNMENT];
    local struct group_memory *memory =
        (local struct group_memory *)(bytes + -(uint)(size_t)bytes % SWIZZLE_ALIGNMENT);
    if (ITEM < STAGES) {
        mbarrier_init(&memory->full[ITEM], 1);
        mbarrier_init(&memory->empty[ITEM], WARPS);
    }
    const uint warp = warp_number();
    maps += 2 * get_group_id(0);
    if (warp == 1)
        operand_publish(s, LEFT, left, left_layout, &memory->maps[LEFT], &maps[LEFT]);
    if (warp == 2)
        operand_publish(s, RIGHT, right, right_layout, &memory->maps[RIGHT], &maps[RIGHT]);
    BARRIER();

    if (warp < WARPS)
        multiply_tiles(s, shape, partials, memory, warp);
    else if (ITEM % 32 == 0)
        copy_tiles(s, shape, (uint2)((uint)left_layout.batches, (uint)right_layout.batches), maps,
                   memory);
}
