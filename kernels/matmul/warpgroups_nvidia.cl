/* The product of f16, bf16 or tf32 on Hopper's tensor cores. A work-group stays on its compute unit
 * and makes one tile after another, with its warps in two roles:
 *
 * - The last warp has the copy engine bring slabs of both operands, 128 bytes deep, into a ring of
 *   stages in local memory. It runs ahead, into the next tile too, as far as the ring allows.
 * - Each four of the others, a warpgroup, multiply 64 of the tile's rows straight from the stages,
 *   and meanwhile deliver the tile before (matmul/epilogue_nvidia.cl).
 *
 * A stage has one signal to say that it is full and one to say that it is free; there is no barrier
 * after the start. The engine reads zeros past every edge, so edges need no code. It cannot
 * evaluate an expression, so an operand is a *feed*: an array, in place or as matmul/pack_nvidia.cl
 * wrote it. */

#define WARPS (TILE_M / 16) /* that multiply */
#define LINE_BYTES 128
#define LINE (LINE_BYTES / (int)sizeof(operand_t)) /* the same as TILE_K */
#define BOX_BYTES (64 * LINE_BYTES)
#define STAGE_BYTES ((TILE_M + TILE_N) * LINE_BYTES)
#define SHEETS_BYTES (WARPS * SHEET_SIZE * (int)sizeof(held_t))
#define STAGES ((224 * 1024 - SHEETS_BYTES) / STAGE_BYTES) /* a unit has 227 KiB */

struct group_memory {
    uchar stages[STAGES][STAGE_BYTES];
    struct tensor_map maps[2];
    held_t sheets[WARPS][SHEET_SIZE];
    ulong full[STAGES], free[STAGES];
};

/* The swizzle's pattern repeats at multiples of this in the address. */
#define STAGE_ALIGNMENT 1024

/* A place in the ring. Each role goes round it in the same order. */
struct turn {
    uint stage, parity;
};

INLINE struct turn turn_after(struct turn turn)
{
    return turn.stage + 1 < STAGES ? (struct turn){turn.stage + 1, turn.parity}
                                   : (struct turn){0, turn.parity ^ 1};
}

INLINE local uchar *side_in(local struct group_memory *memory, struct turn turn, int side)
{
    return memory->stages[turn.stage] + (side == LEFT ? 0 : TILE_M * LINE_BYTES);
}

#define EACH_TILE \
    for (uint number = get_group_id(0); number < shape.tiles; number += get_num_groups(0))
#define EACH_SLAB(tile) for (uint k = (tile).k_begin; k < (uint)(tile).k_end; k += TILE_K)

/* Lines along k make one box of a side's slab. Lines across k make a box for each 64 of its rows or
 * columns. A whole warp runs this together. */
INLINE void feed_publish(const step_t *s, int side, global const operand_t *array,
                         struct matmul_feed feed, local struct tensor_map *draft,
                         global struct tensor_map *map)
{
    const uint2 lengths = (uint2)((uint)DIM(s, K_AXIS), (uint)DIM(s, M_AXIS + side));
    draft->words[ITEM % 32] = 0;
    SYNC_WARP();
    if (ITEM % 32 == 0)
        map_describe(draft, array + feed.offset,
                     (uint3)(ALONG_K(side) ? lengths : lengths.yx, (uint)feed.batches),
                     (ulong2)(feed.line_stride, feed.batch_stride) * sizeof(operand_t),
                     (uint2)(LINE, ALONG_K(side) ? EXTENT(side) : TILE_K));
    SYNC_WARP();
    map_publish(map, draft);
}

/* `at` is (i, k, batch). */
INLINE void side_copy(local struct group_memory *memory, struct turn turn, int side,
                      global const struct tensor_map *maps, uint3 at)
{
    UNROLLED
    for (int box = 0; box < (ALONG_K(side) ? 1 : EXTENT(side) / LINE); box++)
        box_copy(side_in(memory, turn, side) + box * BOX_BYTES, &maps[side],
                 ALONG_K(side) ? at.yxz : at + (uint3)(box * LINE, 0, 0),
                 &memory->full[turn.stage]);
}

/* One work-item runs this. A feed of one batch serves them all. */
INLINE void copy_tiles(const step_t *s, struct matmul_shape shape, uint2 feed_batches,
                       global const struct tensor_map *maps, local struct group_memory *memory)
{
    map_acquire(&maps[LEFT]);
    map_acquire(&maps[RIGHT]);
    struct turn turn = {0, 0};
    EACH_TILE
    {
        const struct tile tile = tile_at(s, shape, 0, number);
        const uint2 batch = min((uint2)tile.batch_number, feed_batches - 1);
        EACH_SLAB(tile)
        {
            signal_wait(&memory->free[turn.stage], turn.parity ^ 1);
            signal_arrive_expecting(&memory->full[turn.stage], STAGE_BYTES);
            side_copy(memory, turn, LEFT, maps, (uint3)((uint)tile.m, k, batch.x));
            side_copy(memory, turn, RIGHT, maps, (uint3)((uint)tile.n, k, batch.y));
            turn = turn_after(turn);
        }
    }
}

/* The 32 bytes of k that one product takes: part of each line, or 16 whole lines. */
INLINE uint2 step_descriptor(local const uchar *start, int side, int step)
{
    const uint step_bytes = ALONG_K(side) ? 32 : 16 * LINE_BYTES;
    return operand_descriptor(start, BOX_BYTES) + (uint2)(step * step_bytes / 16, 0);
}

INLINE void stage_multiply(local struct group_memory *memory, struct turn turn, uint warp,
                           float *sums)
{
    local const uchar *rows = side_in(memory, turn, LEFT) + warp / 4 * BOX_BYTES;
    local const uchar *columns = side_in(memory, turn, RIGHT);
    signal_wait(&memory->full[turn.stage], turn.parity);
    products_begin();
    UNROLLED
    for (int step = 0; step < LINE_BYTES / 32; step++)
        product_start(step_descriptor(rows, LEFT, step), step_descriptor(columns, RIGHT, step),
                      sums);
    products_end();
}

INLINE void stage_release(local struct group_memory *memory, uint stage)
{
    if (ITEM % 32 == 0)
        signal_arrive(&memory->free[stage]);
}

/* A stage's products are still running when the next one's start, so it is released a turn late. */
INLINE void tile_multiply(const step_t *s, const struct tile *tile,
                          local struct group_memory *memory, struct turn *turn, uint warp,
                          float *sums, struct sheet *sheet)
{
    uint busy_stage = 0;
    EACH_SLAB(*tile)
    {
        stage_multiply(memory, *turn, warp, sums);
        if (k > (uint)tile->k_begin)
            stage_release(memory, busy_stage);
        busy_stage = turn->stage;
        *turn = turn_after(*turn);
        if (sheet->delivered < SHEET_SIZE)
            sheet_deliver_turn(s, sheet);
    }
    products_finish(sums);
    stage_release(memory, busy_stage);
}

INLINE void multiply_tiles(const step_t *s, struct matmul_shape shape, global sum_t *partials,
                           local struct group_memory *memory, uint warp)
{
    struct turn turn = {0, 0};
    struct sheet sheet = {memory->sheets[warp], .delivered = SHEET_SIZE};
    EACH_TILE
    {
        const struct tile tile = tile_at(s, shape, partials, number);
        float sums[TILE_N / 2];
        FOR_EACH (lane, TILE_N / 2)
            sums[lane] = 0;
        tile_multiply(s, &tile, memory, &turn, warp, sums, &sheet);
#pragma unroll 1
        for (int column = 0; column < TILE_N; column += SHEET_N) {
            sheet_deliver_rest(s, &sheet);
            sheet_fill(&sheet, &tile, warp, column, sums);
        }
    }
    sheet_deliver_rest(s, &sheet);
}

/* `maps` has room for two from each work-group. */
KERNEL(32 * (WARPS + 1))
matmul(MATMUL_PARAMS, global const operand_t *left, struct matmul_feed left_feed,
       global const operand_t *right, struct matmul_feed right_feed, global struct tensor_map *maps)
{
    BIND_STEP(s, args);
    local uchar bytes[sizeof(struct group_memory) + STAGE_ALIGNMENT];
    local struct group_memory *memory =
        (local struct group_memory *)(bytes + -(uint)(size_t)bytes % STAGE_ALIGNMENT);
    if (ITEM < STAGES) {
        signal_init(&memory->full[ITEM], 1);
        signal_init(&memory->free[ITEM], WARPS);
    }
    const uint warp = warp_number();
    maps += 2 * get_group_id(0);
    if (warp == 1)
        feed_publish(s, LEFT, left, left_feed, &memory->maps[LEFT], &maps[LEFT]);
    if (warp == 2)
        feed_publish(s, RIGHT, right, right_feed, &memory->maps[RIGHT], &maps[RIGHT]);
    BARRIER();

    if (warp < WARPS)
        multiply_tiles(s, shape, partials, memory, warp);
    else if (ITEM % 32 == 0)
        copy_tiles(s, shape, (uint2)((uint)left_feed.batches, (uint)right_feed.batches), maps,
                   memory);
}
