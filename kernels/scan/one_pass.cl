/* A scan of long rows that reads each element once. A work-group draws a tile, scans it (tile.cl),
 * and adds the sum of the tiles before it (lookback.cl). Tiles are drawn from a counter, since
 * work-groups may start in any order.
 *
 * The kernel's `words` start as zeros. They hold that counter, and then each row's look-back tree.
 *
 * Requires SLAB_UNITS, and span.cl for each width. */
#ifndef SCAN_ONE_PASS_CL
#define SCAN_ONE_PASS_CL

#include "common/capped.cl"
#include "rows/rows.cl"
#include "scan/lookback.cl"
#include "scan/shape.h"

#ifndef SLAB_UNITS
#error "define SLAB_UNITS first"
#endif

#define WIDTH 1
#include "scan/tile.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "scan/tile.cl"
#endif

INLINE struct scan_tile tile_of(const step_t *s, struct tiled_scan_shape shape, global ulong *words,
                                index_t ticket)
{
    index_t row = ticket;
    const index_t number = divide(&row, shape.tiles), tiles = shape.tiles.value;
    return (struct scan_tile){unravel(s, ORIGIN, row, 0, ROW_RANK, -1),
                              lookback_of_row(words, row, tiles), number};
}

CAPPED_KERNEL(GROUP)
scan_one_pass(STEP_PARAMS(args), struct tiled_scan_shape shape, global ulong *words)
{
    BIND_STEP(s, args);
    local scalar_accumulators scratch[GROUP];
    local uint drawn;
#if VECTOR_WIDTH > 1
    local vector_accumulators stash[(SCAN_SLABS - 1) * SLAB_UNITS * GROUP];
#else
    local scalar_accumulators stash[(SCAN_SLABS - 1) * SLAB_UNITS * GROUP];
#endif
    if (ITEM == 0)
        drawn = atomic_inc((global uint *)words);
    BARRIER();
    const struct scan_tile tile = tile_of(s, shape, words, drawn);
#if VECTOR_WIDTH > 1
    if (tile.number < shape.along.vector.shares)
        vector_scan_tile(s, tile, shape.along.vector, scratch, stash);
    else
#endif
        scalar_scan_tile(s, tile, shape.along.scalar, scratch, stash);
}

#endif
