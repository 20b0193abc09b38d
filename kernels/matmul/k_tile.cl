/* How a work-group on a GPU reads its tile's operands: in k-tiles, of which each work-item holds a
 * few vectors in registers, on their way to local memory.
 *
 * Edges add nothing to the main loop. Rows and columns past the end repeat the last one, and their
 * sums are dropped; the k-tile that k does not fill is taken first, padded with zeros.
 *
 * Requires from "generated.h":
 *   ITEM_M, ITEM_N   the rows and columns of the sums that a work-item keeps
 *   SLICES           the sets of work-items that each have sums for the whole tile */
#ifndef MATMUL_K_TILE_CL
#define MATMUL_K_TILE_CL

#include "matmul/common.cl"

#if !defined(ITEM_M) || !defined(ITEM_N) || !defined(SLICES)
#error "define ITEM_M, ITEM_N and SLICES first"
#endif

/* The work-items down and across a tile, in a slice, and in the work-group. */
#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define SLICE_ITEMS (ITEMS_M * ITEMS_N)
#define ITEMS (SLICES * SLICE_ITEMS)
#define SLICE (SLICES > 1 ? (uint)ITEM / SLICE_ITEMS : 0)

/* The vectors of one side of a k-tile: all of them, and the most that a work-item holds. */
#define K_TILE_VECTORS(side) (EXTENT(side) * TILE_K / OPERAND_WIDTH)
#define ITEM_VECTORS(side) ((K_TILE_VECTORS(side) + ITEMS - 1) / ITEMS)
#define MOST_VECTORS \
    (ITEM_VECTORS(LEFT) > ITEM_VECTORS(RIGHT) ? ITEM_VECTORS(LEFT) : ITEM_VECTORS(RIGHT))
/* An operand that is read one element at a time is also gathered along k. */
#define VECTORS_ALONG_K(side) (ALONG_K(side) || !IN_VECTORS(side))

/* A work-item's share of the k-tile that starts at k. */
struct k_tile {
    index_t k;
    operands_t vectors[2][MOST_VECTORS];
};

/* Where a vector starts in a k-tile, as (i, k). Neighbouring vectors are neighbours in global
 * memory. */
INLINE uint2 vector_start(int side, uint number)
{
    if (ALONG_K(side))
        return (uint2)(number / (TILE_K / OPERAND_WIDTH),
                       number % (TILE_K / OPERAND_WIDTH) * OPERAND_WIDTH);
    if (IN_VECTORS(side))
        return (uint2)(number % (EXTENT(side) / OPERAND_WIDTH) * OPERAND_WIDTH,
                       number / (EXTENT(side) / OPERAND_WIDTH));
    return (uint2)(number % EXTENT(side), number / EXTENT(side) * OPERAND_WIDTH);
}

/* In each iteration a work-item takes the vector at item_start() + iteration_start(). The second
 * term is a constant, which costs no register if it is added to a pointer on its own. */
INLINE uint2 item_start(int side)
{
    return vector_start(side, (uint)ITEM % ITEMS);
}

INLINE uint2 iteration_start(int side, uint iteration)
{
    return vector_start(side, iteration * ITEMS);
}

INLINE bool has_vector(int side, uint iteration)
{
    return (iteration + 1) * ITEMS <= K_TILE_VECTORS(side) ||
           (iteration < ITEM_VECTORS(side) && ITEM + iteration * ITEMS < K_TILE_VECTORS(side));
}

/* Loops over the vectors of a k-tile that this work-item holds. */
#define FOR_EACH_VECTOR(side, iteration)                            \
    UNROLLED                                                        \
    for (int side = LEFT; side <= RIGHT; side++)                    \
        UNROLLED                                                    \
    for (uint iteration = 0; iteration < MOST_VECTORS; iteration++) \
        if (has_vector(side, iteration))

/* The row or column at which a vector starts that is `i` into the tile. */
INLINE index_t vector_line(const step_t *s, const struct output_tile *tile, int side, uint i)
{
    const index_t last = DIM(s, M_AXIS + side) - (VECTORS_ALONG_K(side) ? 1 : OPERAND_WIDTH);
    return min((side == LEFT ? tile->m : tile->n) + (int)i, last);
}

/* The k-tile's first `padding` values of k are zeros. */
INLINE operands_t vector_fetch(const step_t *s, const struct output_tile *tile, int side,
                               uint iteration, index_t k_tile_k, uint padding)
{
    const uint2 start = item_start(side) + iteration_start(side, iteration);
    const index_t i = vector_line(s, tile, side, start.x);
    const index_t k = k_tile_k + (int)start.y;
    operands_t values = 0;
    if (!IN_VECTORS(side)) {
        FOR_EACH (lane, OPERAND_WIDTH)
            if (start.y + lane >= padding)
                LANE(operand_t, values, lane) = operand_at(s, side, tile->batch, i, k + lane);
    } else if (start.y >= padding) {
        values = operand_vector(s, side, tile->batch, i, k);
    }
    return values;
}

/* There is always a first k-tile, since a part of k is never empty. */
INLINE void k_tile_fetch_first(const step_t *s, const struct output_tile *tile,
                               struct k_tile *k_tile)
{
    const uint padding = (uint)(tile->k_begin - tile->k_end) % TILE_K;
    k_tile->k = tile->k_begin - (int)padding;
    FOR_EACH_VECTOR (side, iteration)
        k_tile->vectors[side][iteration] =
            vector_fetch(s, tile, side, iteration, k_tile->k, padding);
}

/* The branch also keeps NVIDIA's assembler from moving the loads down towards their use. */
INLINE void k_tile_fetch_next(const step_t *s, const struct output_tile *tile,
                              struct k_tile *k_tile)
{
    k_tile->k += TILE_K;
    if (k_tile->k >= tile->k_end)
        return;
    FOR_EACH_VECTOR (side, iteration)
        k_tile->vectors[side][iteration] = vector_fetch(s, tile, side, iteration, k_tile->k, 0);
}

#endif
