/* Multiplies slabs on any GPU. Each work-item keeps ITEM_M x ITEM_N of the tile's sums in
 * registers, and local memory holds a slab k by k, whatever the operands' layout. RUN is 4.
 *
 * A small tile would leave work-items few sums, and so more to read for each product. It may have
 * two SLICES of them instead, which each make the whole tile from half of every slab. */

/* Neighbouring work-items that hold runs along k write the same column of different rows. Shifting
 * every fourth row spreads them over the 32 banks, and keeps rows aligned. */
#define SKEW (32 * RUN / TILE_K)
#define ROW_AT(side, k) ((k)*EXTENT(side) + (k) / RUN * SKEW)
#define SIDE_AT(side) ((side) == LEFT ? 0 : ROW_AT(LEFT, TILE_K))
#define BUFFER_SIZE (SIDE_AT(RIGHT) + ROW_AT(RIGHT, TILE_K))

INLINE void slab_store(const struct slab *slab, local sum_t *buffer)
{
    EACH_RUN {
        const uint2 start = item_start(side), skip = turn_start(side, turn);
        const sums_t run = slab->runs[side][turn];
        local sum_t *first = buffer + (ROW_AT(side, start.y) + start.x);
        first += SIDE_AT(side) + ROW_AT(side, skip.y) + skip.x;
        if (RUNS_ALONG_K(side)) {
            FOR_EACH (lane, RUN)
                first[lane * EXTENT(side)] = LANE(sum_t, run, lane);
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
    const uint width = ITEMS_N < 8 ? ITEMS_N : 8, item = (uint)ITEM % SLICE_ITEMS, pair = item / 2;
    const uint m = item % 2 + pair / width % (ITEMS_M / 2) * 2;
    const uint n = pair % width + item / (width * ITEMS_M) * width;
    return (uint2)(m, n) * RUN;
}

struct totals {
    sums_t sums[ITEM_M][ITEM_N / RUN];
};

/* What a work-item multiplies in one step through a slab: its rows and columns at one k. */
#define STEPS (TILE_K / SLICES)
#define SLICE (SLICES > 1 ? (uint)ITEM / SLICE_ITEMS : 0)

struct factors {
    sums_t left[ITEM_M / RUN], right[ITEM_N / RUN];
};

INLINE void factors_read(local const sum_t *buffer, int step, struct factors *factors)
{
    const uint2 origin = item_origin();
    local const sums_t *rows =
        (local const sums_t *)(buffer + (ROW_AT(LEFT, SLICE * STEPS) + origin.x));
    local const sums_t *columns =
        (local const sums_t *)(buffer + (ROW_AT(RIGHT, SLICE * STEPS) + origin.y));
    FOR_EACH (lane, ITEM_M / RUN)
        factors->left[lane] = rows[ROW_AT(LEFT, step) / RUN + lane * ITEMS_M];
    FOR_EACH (lane, ITEM_N / RUN)
        factors->right[lane] =
            columns[(SIDE_AT(RIGHT) + ROW_AT(RIGHT, step)) / RUN + lane * ITEMS_N];
}

/* Goes down one column and up the next, so that each product shares a factor with the one before.
 * NVIDIA's lanes keep that one, and have time to read only two registers. */
INLINE void factors_multiply(const struct factors *factors, struct totals *totals)
{
    const sum_t *left = (const sum_t *)factors->left, *right = (const sum_t *)factors->right;
    UNROLLED
    for (int turn = 0; turn < ITEM_M * ITEM_N; turn++) {
        const int n = turn / ITEM_M, m = n % 2 ? ITEM_M - 1 - turn % ITEM_M : turn % ITEM_M;
        sum_t *sum = (sum_t *)totals->sums[m] + n;
        *sum = scalar_multiply_add(left[m], right[n], *sum);
    }
}

#if SLICES > 1
/* Adds the second slice's sums to the first's, half at a time so that they fit the buffers. */
INLINE void totals_gather(struct totals *totals, local sums_t *memory)
{
    sums_t *sums = totals->sums[0];
    const int count = ITEM_M * ITEM_N / RUN / 2;
    memory += (uint)ITEM % SLICE_ITEMS;
    UNROLLED
    for (int first = 0; first < 2 * count; first += count) {
        BARRIER();
        if (SLICE == 1) {
            FOR_EACH (lane, count)
                memory[lane * SLICE_ITEMS] = sums[first + lane] + 0;
        }
        BARRIER();
        if (SLICE == 0) {
            FOR_EACH (lane, count)
                sums[first + lane] += memory[lane * SLICE_ITEMS];
        }
    }
}
#endif

/* Adding 0 makes a copy. A run that was stored as it stood would have to be in neighbouring
 * registers all along, which on NVIDIA puts sums in the same bank as their factors. */
INLINE void totals_deliver(const step_t *s, const struct tile *tile, const struct totals *totals)
{
    const uint2 origin = item_origin();
    UNROLLED
    for (int m = 0; m < ITEM_M; m++) {
        const int row = origin.x + m / RUN * RUN * ITEMS_M + m % RUN;
        UNROLLED
        for (int n = 0; n < ITEM_N / RUN; n++)
            tile_deliver(s, tile, row, origin.y + n * RUN * ITEMS_N, totals->sums[m][n] + 0);
    }
}
