/* Multiplies k-tiles for matmul/group.cl and ring_nvidia.cl on tensor cores, for f16, bf16 and
 * tf32. Operands keep the type that they have in memory. A warp keeps 8 ITEM_M x 4 ITEM_N sums.
 *
 * Local memory holds a k-tile in lines that lie as its vectors do, and ldmatrix transposes where it
 * must. Lines are padded so that the 8 rows of a block fall in different banks.
 *
 * Requires operands in vectors of 16 bytes. */
#ifndef MATMUL_TILES_NVIDIA_CL
#define MATMUL_TILES_NVIDIA_CL

#include "matmul/k_tile.cl"
#include "matmul/mma_nvidia.cl"

#define IS_TF32 (OPERAND_WIDTH == 4)
#define WARP_M (8 * ITEM_M)
#define WARP_N (4 * ITEM_N)

#define PITCH(side) (VECTORS_ALONG_K(side) ? TILE_K + OPERAND_WIDTH : EXTENT(side) + 8)
#define SIDE_SIZE(side) ((VECTORS_ALONG_K(side) ? EXTENT(side) : TILE_K) * PITCH(side))
#define BUFFER_SIZE (SIDE_SIZE(LEFT) + SIDE_SIZE(RIGHT))

#define SIDE_AT(side) ((side) == LEFT ? 0 : SIDE_SIZE(LEFT))

/* How far an (i, k) is from the start of its side. */
INLINE uint side_offset(int side, uint2 at)
{
    return VECTORS_ALONG_K(side) ? at.x * PITCH(side) + at.y : at.y * PITCH(side) + at.x;
}

INLINE local operand_t *vector_in_buffer(local operand_t *buffer, int side, uint iteration)
{
    local operand_t *first = buffer + SIDE_AT(side) + side_offset(side, item_start(side));
    return first + side_offset(side, iteration_start(side, iteration));
}

INLINE void k_tile_store(const struct k_tile *k_tile, local operand_t *buffer)
{
    FOR_EACH_VECTOR (side, iteration) {
        uint4 words = as_uint4(k_tile->vectors[side][iteration]);
        if (IS_TF32) {
            FOR_EACH (lane, 4)
                LANE(uint, words, lane) = round_to_tf32(LANE(uint, words, lane));
        }
        *(local uint4 *)vector_in_buffer(buffer, side, iteration) = words;
    }
}

/* Where one of a fragment's four blocks starts, as (i, k). This order makes a fragment one left
 * operand of warp_multiply_add, or two right ones. */
INLINE uint2 block_start(int side, uint block)
{
    const uint2 place = (uint2)(block % 2, block / 2);
    return (side == LEFT ? place : place.yx) * (uint2)(8, OPERAND_WIDTH);
}

/* The 16 rows or columns from `i`, two vectors deep. */
INLINE uint4 warp_read_fragment(local const operand_t *buffer, int side, uint i, uint k)
{
    const uint lane = (uint)ITEM % 32;
    buffer += side_offset(side, (uint2)(i, k));
    if (IS_TF32 && !VECTORS_ALONG_K(side)) { /* ldmatrix transposes only 16-bit elements */
        uint4 words;
        FOR_EACH (block, 4) {
            const uint2 at = block_start(side, block) + (uint2)(lane / 4, lane % 4);
            LANE(uint, words, block) = *(local const uint *)(buffer + side_offset(side, at));
        }
        return words;
    }
    const uint2 row = VECTORS_ALONG_K(side) ? (uint2)(lane % 8, 0) : (uint2)(0, lane % 8);
    const uint2 at = block_start(side, lane / 8) + row;
    return warp_read_blocks(buffer + side_offset(side, at), !VECTORS_ALONG_K(side));
}

/* The first row and column of this warp in the tile. */
INLINE uint2 warp_origin(void)
{
    const uint warp = (SLICES > 1 ? (uint)ITEM % SLICE_ITEMS : (uint)ITEM) / 32,
               across = TILE_N / WARP_N;
    return (uint2)(warp / across * WARP_M, warp % across * WARP_N);
}

typedef struct {
    float4 sums[WARP_M / 16][WARP_N / 8];
} accumulators_t;

/* Loops over a warp's blocks of 16 x 8 sums, each of which takes one mma.sync. */
#define FOR_EACH_MMA(m, n)                \
    UNROLLED                              \
    for (int m = 0; m < WARP_M / 16; m++) \
        UNROLLED                          \
    for (int n = 0; n < WARP_N / 8; n++)

#define K_STEPS (TILE_K / (2 * OPERAND_WIDTH))

/* What a warp multiplies in one k-step. */
typedef struct {
    uint4 left[WARP_M / 16], right[WARP_N / 16];
} fragments_t;

INLINE void fragments_read(local const operand_t *buffer, int k_step, fragments_t *fragments)
{
    const uint2 origin = warp_origin();
    local const operand_t *rows = buffer + side_offset(LEFT, (uint2)(origin.x, 0));
    local const operand_t *columns =
        buffer + SIDE_AT(RIGHT) + side_offset(RIGHT, (uint2)(origin.y, 0));
    FOR_EACH (i, WARP_M / 16)
        fragments->left[i] = warp_read_fragment(rows, LEFT, 16 * i, k_step * 2 * OPERAND_WIDTH);
    FOR_EACH (i, WARP_N / 16)
        fragments->right[i] =
            warp_read_fragment(columns, RIGHT, 16 * i, k_step * 2 * OPERAND_WIDTH);
}

INLINE void fragments_multiply(const fragments_t *fragments, accumulators_t *accumulators)
{
    FOR_EACH_MMA (m, n) {
        const uint4 right = fragments->right[n / 2];
        accumulators->sums[m][n] = warp_multiply_add(
            fragments->left[m], n % 2 ? right.hi : right.lo, accumulators->sums[m][n]);
    }
}

#if SUM_WIDTH == 2
INLINE void accumulators_store(const step_t *s, const struct output_tile *tile,
                               const accumulators_t *accumulators)
{
    const uint lane = (uint)ITEM % 32;
    const uint2 first = warp_origin() + (uint2)(lane / 4, lane % 4 * 2);
    FOR_EACH_MMA (m, n) {
        tile_store(s, tile, first.x + 16 * m, first.y + 8 * n, accumulators->sums[m][n].lo);
        tile_store(s, tile, first.x + 16 * m + 8, first.y + 8 * n, accumulators->sums[m][n].hi);
    }
}
#endif

#endif
