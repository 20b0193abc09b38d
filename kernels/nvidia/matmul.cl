/* Multiplies slabs on tensor cores, for f16, bf16 and tf32. Operands stay as they lie in memory, in
 * runs of 16 bytes. A warp keeps 8 ITEM_M x 4 ITEM_N sums, so SUM_RUN is 2.
 *
 * Local memory holds a slab in lines that lie as its runs do, and ldmatrix transposes where it
 * must. Lines are padded so that the 8 rows of a block fall in different banks. */

#define IS_TF32 (RUN == 4)
#define WARP_M (8 * ITEM_M)
#define WARP_N (4 * ITEM_N)

#define PITCH(side) (RUNS_ALONG_K(side) ? TILE_K + RUN : EXTENT(side) + 8)
#define SIDE_SIZE(side) ((RUNS_ALONG_K(side) ? EXTENT(side) : TILE_K) * PITCH(side))
#define BUFFER_SIZE (SIDE_SIZE(LEFT) + SIDE_SIZE(RIGHT))

INLINE uint buffer_at(int side, uint i, uint k)
{
    return (side == LEFT ? 0 : SIDE_SIZE(LEFT)) +
           (RUNS_ALONG_K(side) ? i * PITCH(side) + k : k * PITCH(side) + i);
}

INLINE void slab_store(const struct slab *slab, local operand_t *buffer)
{
    EACH_RUN {
        const uint2 start = run_start(side, turn);
        uint4 words = as_uint4(slab->runs[side][turn]);
        if (IS_TF32) {
            EACH_LANE (4)
                LANE(uint, words) = round_to_tf32(LANE(uint, words));
        }
        *(local uint4 *)(buffer + buffer_at(side, start.x, start.y)) = words;
    }
}

/* Where one of a fragment's four blocks starts, as (i, k). This order makes a fragment one left
 * operand of warp_multiply_add, or two right ones. */
INLINE uint2 block_start(int side, uint block)
{
    const uint2 place = (uint2)(block % 2, block / 2);
    return (side == LEFT ? place : place.yx) * (uint2)(8, RUN);
}

/* The 16 rows or columns from `i`, two runs deep. */
INLINE uint4 fragment_read(local const operand_t *buffer, int side, uint i, uint k)
{
    const uint place = (uint)ITEM % 32;
    buffer += buffer_at(side, i, k) - buffer_at(side, 0, 0);
    if (IS_TF32 && !RUNS_ALONG_K(side)) { /* ldmatrix transposes only 16-bit elements */
        uint4 words;
        EACH_LANE (4) {
            const uint2 at = block_start(side, lane) + (uint2)(place / 4, place % 4);
            LANE(uint, words) = *(local const uint *)(buffer + buffer_at(side, at.x, at.y));
        }
        return words;
    }
    const uint2 row = RUNS_ALONG_K(side) ? (uint2)(place % 8, 0) : (uint2)(0, place % 8);
    const uint2 at = block_start(side, place / 8) + row;
    return warp_read_blocks(buffer + buffer_at(side, at.x, at.y), !RUNS_ALONG_K(side));
}

/* The first row and column of this warp in the tile. */
INLINE uint2 warp_origin(void)
{
    const uint warp = (uint)ITEM / 32, across = TILE_N / WARP_N;
    return (uint2)(warp / across * WARP_M, warp % across * WARP_N);
}

struct totals {
    float4 sums[WARP_M / 16][WARP_N / 8];
};

#define EACH_SUM                          \
    UNROLLED                              \
    for (int m = 0; m < WARP_M / 16; m++) \
        UNROLLED                          \
    for (int n = 0; n < WARP_N / 8; n++)

INLINE void slab_multiply(local const operand_t *buffer, struct totals *totals)
{
    const uint2 origin = warp_origin();
    UNROLLED
    for (int k = 0; k < TILE_K; k += 2 * RUN) {
        uint4 left[WARP_M / 16], right[WARP_N / 16];
        UNROLLED
        for (int m = 0; m < WARP_M / 16; m++)
            left[m] = fragment_read(buffer, LEFT, origin.x + 16 * m, k);
        UNROLLED
        for (int n = 0; n < WARP_N / 16; n++)
            right[n] = fragment_read(buffer, RIGHT, origin.y + 16 * n, k);
        EACH_SUM
            totals->sums[m][n] = warp_multiply_add(
                left[m], n % 2 ? right[n / 2].hi : right[n / 2].lo, totals->sums[m][n]);
    }
}

INLINE void totals_deliver(const step_t *s, const struct tile *tile, const struct totals *totals)
{
    const uint place = (uint)ITEM % 32;
    const uint2 first = warp_origin() + (uint2)(place / 4, place % 4 * 2);
    EACH_SUM {
        tile_deliver(s, tile, first.x + 16 * m, first.y + 8 * n, totals->sums[m][n].lo);
        tile_deliver(s, tile, first.x + 16 * m + 8, first.y + 8 * n, totals->sums[m][n].hi);
    }
}
