/* Multiplies k-tiles for matmul/group.cl on any GPU. Each work-item keeps ITEM_M x ITEM_N of the
 * tile's sums in registers, and local memory holds a k-tile k by k, whatever the operands' layout.
 *
 * A small tile would leave work-items few sums, and so more to read for each product. It may have
 * two SLICES of them instead (sliced-K), which each make the whole tile from half of every k-tile.
 *
 * Requires vectors of 4. */
#ifndef MATMUL_TILES_CL
#define MATMUL_TILES_CL

#include "matmul/k_tile.cl"

#if OPERAND_WIDTH != 4 || SUM_WIDTH != 4
#error "OPERAND_WIDTH and SUM_WIDTH must be 4"
#endif

#define WIDTH 1
#include "matmul/multiply.cl"

/* Neighbouring work-items that hold vectors along k write the same column of different rows.
 * Shifting every fourth row spreads them over the 32 banks, and keeps rows aligned. */
#define SKEW (32 * OPERAND_WIDTH / TILE_K)
#define ROW_AT(side, k) ((k)*EXTENT(side) + (k) / OPERAND_WIDTH * SKEW)
#define SIDE_AT(side) ((side) == LEFT ? 0 : ROW_AT(LEFT, TILE_K))
#define BUFFER_SIZE (SIDE_AT(RIGHT) + ROW_AT(RIGHT, TILE_K))

INLINE void k_tile_store(const struct k_tile *k_tile, local sum_t *buffer)
{
    FOR_EACH_VECTOR (side, iteration) {
        const uint2 start = item_start(side), skip = iteration_start(side, iteration);
        const sums_t values = k_tile->vectors[side][iteration];
        local sum_t *first = buffer + (ROW_AT(side, start.y) + start.x);
        first += SIDE_AT(side) + ROW_AT(side, skip.y) + skip.x;
        if (VECTORS_ALONG_K(side)) {
            FOR_EACH (lane, OPERAND_WIDTH)
                first[lane * EXTENT(side)] = LANE(sum_t, values, lane);
        } else {
            *(local sums_t *)first = values;
        }
    }
}

/* The first row and column of this work-item in the tile; its other vectors are ITEMS_M or ITEMS_N
 * vectors further on. Each 32 work-items form a 4 x 8 block, in which pairs read the same vector of
 * each operand: NVIDIA's local memory serves that in half the cycles. */
INLINE uint2 item_origin(void)
{
    const uint width = ITEMS_N < 8 ? ITEMS_N : 8, item = (uint)ITEM % SLICE_ITEMS, pair = item / 2;
    const uint m = item % 2 + pair / width % (ITEMS_M / 2) * 2;
    const uint n = pair % width + item / (width * ITEMS_M) * width;
    return (uint2)(m, n) * OPERAND_WIDTH;
}

typedef struct {
    sums_t sums[ITEM_M][ITEM_N / OPERAND_WIDTH];
} accumulators_t;

/* The k-steps that a slice takes through a k-tile, and this work-item's slice. */
#define K_STEPS (TILE_K / SLICES)

/* What a work-item multiplies in one k-step: its rows and columns at one k. */
typedef struct {
    sums_t left[ITEM_M / OPERAND_WIDTH], right[ITEM_N / OPERAND_WIDTH];
} fragments_t;

INLINE void fragments_read(local const sum_t *buffer, int k_step, fragments_t *fragments)
{
    const uint2 origin = item_origin();
    local const sums_t *rows =
        (local const sums_t *)(buffer + (ROW_AT(LEFT, SLICE * K_STEPS) + origin.x));
    local const sums_t *columns =
        (local const sums_t *)(buffer + (ROW_AT(RIGHT, SLICE * K_STEPS) + origin.y));
    FOR_EACH (i, ITEM_M / OPERAND_WIDTH)
        fragments->left[i] = rows[ROW_AT(LEFT, k_step) / OPERAND_WIDTH + i * ITEMS_M];
    FOR_EACH (i, ITEM_N / OPERAND_WIDTH)
        fragments->right[i] =
            columns[(SIDE_AT(RIGHT) + ROW_AT(RIGHT, k_step)) / OPERAND_WIDTH + i * ITEMS_N];
}

/* Goes down one column and up the next, so that each product shares a factor with the one before.
 * An NVIDIA card has time to read only two registers for each, and takes the shared factor from its
 * operand reuse cache. */
INLINE void fragments_multiply(const fragments_t *fragments, accumulators_t *accumulators)
{
    const sum_t *left = (const sum_t *)fragments->left, *right = (const sum_t *)fragments->right;
    UNROLLED
    for (int iteration = 0; iteration < ITEM_M * ITEM_N; iteration++) {
        const int n = iteration / ITEM_M,
                  m = n % 2 ? ITEM_M - 1 - iteration % ITEM_M : iteration % ITEM_M;
        sum_t *sum = (sum_t *)accumulators->sums[m] + n;
        *sum = scalar_multiply_add(left[m], right[n], *sum);
    }
}

#if SLICES > 1
/* Adds the second slice's sums to the first's, half at a time so that they fit the buffers. */
INLINE void accumulators_join_slices(accumulators_t *accumulators, local sums_t *memory)
{
    sums_t *sums = accumulators->sums[0];
    const int count = ITEM_M * ITEM_N / OPERAND_WIDTH / 2;
    memory += (uint)ITEM % SLICE_ITEMS;
    UNROLLED
    for (int first = 0; first < 2 * count; first += count) {
        BARRIER();
        if (SLICE == 1) {
            FOR_EACH (i, count)
                memory[i * SLICE_ITEMS] = sums[first + i] + 0;
        }
        BARRIER();
        if (SLICE == 0) {
            FOR_EACH (i, count)
                sums[first + i] += memory[i * SLICE_ITEMS];
        }
    }
}
#endif

/* Adding 0 makes a copy. A vector that was stored as it stood would have to be in neighbouring
 * registers all along, which on NVIDIA puts sums in the same bank as their factors. */
INLINE void accumulators_store(const step_t *s, const struct output_tile *tile,
                               const accumulators_t *accumulators)
{
    const uint2 origin = item_origin();
    UNROLLED
    for (int m = 0; m < ITEM_M; m++) {
        const int row = origin.x + m / OPERAND_WIDTH * OPERAND_WIDTH * ITEMS_M + m % OPERAND_WIDTH;
        UNROLLED
        for (int n = 0; n < ITEM_N / OPERAND_WIDTH; n++)
            tile_store(s, tile, row, origin.y + n * OPERAND_WIDTH * ITEMS_N,
                       accumulators->sums[m][n] + 0);
    }
}

#endif
