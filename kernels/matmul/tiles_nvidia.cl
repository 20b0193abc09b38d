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

#define SIDE_AT(side) ((side) == LEFT ? 0 : SIDE_SIZE(LEFT))

/* How far an (i, k) is from the start of its side. */
INLINE uint side_offset(int side, uint2 at)
{
    return RUNS_ALONG_K(side) ? at.x * PITCH(side) + at.y : at.y * PITCH(side) + at.x;
}

INLINE void slab_store(const struct slab *slab, local operand_t *buffer)
{
    EACH_RUN {
        local operand_t *first = buffer + SIDE_AT(side) + side_offset(side, item_start(side));
        uint4 words = as_uint4(slab->runs[side][turn]);
        if (IS_TF32) {
            FOR_EACH (lane, 4)
                LANE(uint, words, lane) = round_to_tf32(LANE(uint, words, lane));
        }
        *(local uint4 *)(first + side_offset(side, turn_start(side, turn))) = words;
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
    buffer += side_offset(side, (uint2)(i, k));
    if (IS_TF32 && !RUNS_ALONG_K(side)) { /* ldmatrix transposes only 16-bit elements */
        uint4 words;
        FOR_EACH (lane, 4) {
            const uint2 at = block_start(side, lane) + (uint2)(place / 4, place % 4);
            LANE(uint, words, lane) = *(local const uint *)(buffer + side_offset(side, at));
        }
        return words;
    }
    const uint2 row = RUNS_ALONG_K(side) ? (uint2)(place % 8, 0) : (uint2)(0, place % 8);
    const uint2 at = block_start(side, place / 8) + row;
    return warp_read_blocks(buffer + side_offset(side, at), !RUNS_ALONG_K(side));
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

/* What a warp multiplies in one step through a slab. */
#define STEPS (TILE_K / (2 * RUN))

struct factors {
    uint4 left[WARP_M / 16], right[WARP_N / 16];
};

INLINE void factors_read(local const operand_t *buffer, int step, struct factors *factors)
{
    const uint2 origin = warp_origin();
    local const operand_t *rows = buffer + side_offset(LEFT, (uint2)(origin.x, 0));
    local const operand_t *columns =
        buffer + SIDE_AT(RIGHT) + side_offset(RIGHT, (uint2)(origin.y, 0));
    FOR_EACH (lane, WARP_M / 16)
        factors->left[lane] = fragment_read(rows, LEFT, 16 * lane, step * 2 * RUN);
    FOR_EACH (lane, WARP_N / 16)
        factors->right[lane] = fragment_read(columns, RIGHT, 16 * lane, step * 2 * RUN);
}

INLINE void factors_multiply(const struct factors *factors, struct totals *totals)
{
    EACH_SUM {
        const uint4 right = factors->right[n / 2];
        totals->sums[m][n] =
            warp_multiply_add(factors->left[m], n % 2 ? right.hi : right.lo, totals->sums[m][n]);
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
