/* The program for the matrix product on a CPU, in the manner of Goto and van de Geijn. Each
 * work-item is a thread that makes whole tiles in a workspace of its own, which stays in its cache.
 *
 * It evaluates the operands TILE_K deep and packs them, so that the innermost loop is the same for
 * every layout and expression. That loop, the micro-kernel, keeps its sums in vector registers, and
 * streams rows of the left block past one panel of the right, which is ITEM_N wide.
 *
 * Requires from "generated.h", besides what matmul/common.cl and matmul/multiply.cl list:
 *   ITEM_M, ITEM_N   the rows and columns of the micro-kernel's sums, which divide a tile's sides
 *   WORKSPACE        the elements of one thread's workspace */
#include "matmul/common.cl"

#if !defined(ITEM_M) || !defined(ITEM_N) || !defined(WORKSPACE)
#error "define ITEM_M, ITEM_N and WORKSPACE first"
#endif

#define WIDTH SUM_WIDTH
#include "matmul/multiply.cl"

#define ITEM_VECTORS (ITEM_N / OPERAND_WIDTH)

/* The left block keeps the operand's direction, with a pitch that spreads it over the cache's sets.
 * The right one is a row of panels. */
#define LEFT_AT(i, k) \
    (LEFT_ALONG_K ? (i) * (TILE_K + OPERAND_WIDTH) + (k) : (k) * (TILE_M + OPERAND_WIDTH) + (i))
#define RIGHT_AT(i, k) ((i) / ITEM_N * ITEM_N * TILE_K + (k)*ITEM_N + (i) % ITEM_N)
#define PACKED_AT(side, i, k) ((side) == LEFT ? LEFT_AT(i, k) : RIGHT_AT(i, k))

INLINE void pack_vector(int side, global sum_t *packed, uint i, uint k, sums_t values)
{
    if (side == RIGHT && RIGHT_ALONG_K) {
        FOR_EACH (lane, OPERAND_WIDTH)
            packed[RIGHT_AT(i, k + lane)] = LANE(sum_t, values, lane);
    } else {
        *(global sums_t *)(packed + PACKED_AT(side, i, k)) = values;
    }
}

/* Packs `count` rows or columns from `first_i`, and zeros up to a whole number of `granule`. */
INLINE void pack(const step_t *s, int side, point batch, index_t first_i, uint count, uint granule,
                 index_t first_k, uint depth, global sum_t *packed)
{
    const uint lines = ALONG_K(side) ? count : depth, length = ALONG_K(side) ? depth : count;
    for (uint line = 0; line < lines; line++) {
        for (uint along = 0; along < length;) {
            const uint i = ALONG_K(side) ? line : along, k = ALONG_K(side) ? along : line;
            if (IN_VECTORS(side) && along + OPERAND_WIDTH <= length) {
                pack_vector(side, packed, i, k,
                            operand_vector(s, side, batch, first_i + i, first_k + k));
                along += OPERAND_WIDTH;
            } else {
                packed[PACKED_AT(side, i, k)] =
                    operand_at(s, side, batch, first_i + i, first_k + k);
                along++;
            }
        }
    }
    /* The padding's sums are dropped, but leftover bytes could be subnormal, which is slow. */
    for (uint i = count; i % granule != 0; i++)
        for (uint k = 0; k < depth; k++)
            packed[PACKED_AT(side, i, k)] = 0;
}

/* The micro-kernel. Adds to `totals`, whose rows are ITEM_N long, or with `first` sets them. */
INLINE void multiply_panel(global const sum_t *left, global const sums_t *panel, uint depth,
                           bool first, global sums_t *totals)
{
    sums_t sums[ITEM_M * ITEM_VECTORS];
#pragma unroll
    for (int i = 0; i < ITEM_M * ITEM_VECTORS; i++)
        sums[i] = 0;
    for (size_t k = 0; k < depth; k++) {
#pragma unroll
        for (int i = 0; i < ITEM_M * ITEM_VECTORS; i++)
            sums[i] = vector_multiply_add((sums_t)left[LEFT_AT(i / ITEM_VECTORS, k)],
                                          panel[k * ITEM_VECTORS + i % ITEM_VECTORS], sums[i]);
    }
    if (!first) {
#pragma unroll
        for (int i = 0; i < ITEM_M * ITEM_VECTORS; i++)
            sums[i] += totals[i];
    }
#pragma unroll
    for (int i = 0; i < ITEM_M * ITEM_VECTORS; i++)
        totals[i] = sums[i];
}

/* A tile's totals lie panel by panel, as the right block does. */
INLINE global sums_t *totals_at(global sum_t *totals, uint row, uint column)
{
    return (global sums_t *)(totals + (column / ITEM_N * TILE_M + row) * ITEM_N + column % ITEM_N);
}

/* Not inlined, since PoCL compiles the body of a kernel three times over. */
static __attribute__((noinline)) void make_tile(const step_t *s, const struct output_tile *tile,
                                                uint rows, uint columns, global sum_t *workspace)
{
    global sum_t *totals = workspace, *right = totals + TILE_M * TILE_N;
    global sum_t *left = right + TILE_K * TILE_N;
    for (index_t k = tile->k_begin; k < tile->k_end; k += TILE_K) {
        const uint depth = min(tile->k_end - k, (index_t)TILE_K);
        pack(s, LEFT, tile->batch, tile->m, rows, ITEM_M, k, depth, left);
        pack(s, RIGHT, tile->batch, tile->n, columns, ITEM_N, k, depth, right);
        for (uint column = 0; column < columns; column += ITEM_N)
            for (uint row = 0; row < rows; row += ITEM_M)
                multiply_panel(left + LEFT_AT(row, 0),
                               (global sums_t *)(right + RIGHT_AT(column, 0)), depth,
                               k == tile->k_begin, totals_at(totals, row, column));
    }
    for (uint row = 0; row < rows; row++)
        for (uint column = 0; column < columns; column += OPERAND_WIDTH)
            tile_store(s, tile, row, column, *totals_at(totals, row, column));
}

KERNEL(1) matmul(MATMUL_PARAMS(args, shape, partials), global sum_t *restrict workspaces)
{
    BIND_STEP(s, args);
    for (long number = get_group_id(0); number < shape.tiles; number += get_num_groups(0)) {
        const struct output_tile tile = tile_at(s, shape, partials, number);
        make_tile(s, &tile, min(shape.tile_m, (long)DIM(s, M_AXIS) - tile.m),
                  min(shape.tile_n, (long)DIM(s, N_AXIS) - tile.n),
                  workspaces + get_group_id(0) * WORKSPACE);
    }
}
