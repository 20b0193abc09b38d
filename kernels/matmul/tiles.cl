/* Multiplies slabs on any GPU. Each work-item keeps ITEM_M x ITEM_N of the tile's sums in
 * registers, and local memory holds a slab k by k, whatever the operands' layout. RUN is 4. */

/* Neighbouring work-items that hold runs along k write the same column of different rows. Shifting
 * every fourth row spreads them over the 32 banks, and keeps rows aligned. */
#define SKEW (32 * RUN / TILE_K)
#define ROW_AT(side, k) ((k)*EXTENT(side) + (k) / RUN * SKEW)
#define BUFFER_AT(side, i, k) (((side) == LEFT ? 0 : ROW_AT(LEFT, TILE_K)) + ROW_AT(side, k) + (i))
#define BUFFER_SIZE BUFFER_AT(RIGHT, 0, TILE_K)

INLINE void slab_store(const struct slab *slab, local sum_t *buffer)
{
    EACH_RUN {
        const uint2 start = run_start(side, turn);
        const sums_t run = slab->runs[side][turn];
        local sum_t *first = buffer + BUFFER_AT(side, start.x, start.y);
        if (RUNS_ALONG_K(side)) {
            EACH_LANE (RUN)
                first[lane * EXTENT(side)] = LANE(sum_t, run);
        } else {
            *(local sums_t *)first = run;
        }
    }
}

/* The first row and column of this work-item in the tile; its other runs are ITEMS_M or ITEMS_N
 * runs further on. Each 32 work-items form a 4 x 8 block, in which pairs read the same run of each
 * operand: NVIDIA's local memory serves that in half the cycles. */
INLINE uint2 item_origin(void)
{
    const uint width = ITEMS_N < 8 ? ITEMS_N : 8, item = ITEM, pair = item / 2;
    const uint m = item % 2 + pair / width % (ITEMS_M / 2) * 2;
    const uint n = pair % width + item / (width * ITEMS_M) * width;
    return (uint2)(m, n) * RUN;
}

struct totals {
    sums_t sums[ITEM_M][ITEM_N / RUN];
};

#define EACH_SUM                     \
    UNROLLED                         \
    for (int m = 0; m < ITEM_M; m++) \
        UNROLLED                     \
    for (int n = 0; n < ITEM_N / RUN; n++)

INLINE void slab_multiply(local const sum_t *buffer, struct totals *totals)
{
    const uint2 origin = item_origin();
    UNROLLED
    for (int k = 0; k < TILE_K; k++) {
        local const sums_t *rows = (local const sums_t *)(buffer + BUFFER_AT(LEFT, origin.x, k));
        local const sums_t *columns =
            (local const sums_t *)(buffer + BUFFER_AT(RIGHT, origin.y, k));
        EACH_SUM {
            const sums_t run = rows[m / RUN * ITEMS_M];
            const sums_t left = ((const sum_t *)&run)[m % RUN];
            totals->sums[m][n] = wide_multiply_add(left, columns[n * ITEMS_N], totals->sums[m][n]);
        }
    }
}

INLINE void totals_deliver(const step_t *s, const struct tile *tile, const struct totals *totals)
{
    const uint2 origin = item_origin();
    EACH_SUM
        tile_deliver(s, tile, origin.x + m / RUN * RUN * ITEMS_M + m % RUN,
                     origin.y + n * RUN * ITEMS_N, totals->sums[m][n]);
}
