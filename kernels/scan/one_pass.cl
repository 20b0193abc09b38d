/* A scan of long rows in one pass, which reads each element once where scan.cl reads it twice. A
 * work-group draws a tile, scans it (scan_tile.cl), and adds what the ledger says came before it
 * (scan_ledger.cl). Tiles are drawn from a counter, since work-groups may start in any order.
 *
 * `words` starts as zeros: the count of tiles handed out, and then each row's ledger. */

INLINE struct tile tile_of(const step_t *s, struct tiled_scan_shape shape, global ulong *words,
                           index_t ticket)
{
    index_t row = ticket;
    const index_t number = divide(&row, shape.tiles), tiles = shape.tiles.value;
    return (struct tile){unravel(s, ORIGIN, row, 0, ROW_RANK, -1),
                         {words + LEDGER_START + 2L * row * tiles * ENTRY_SPACING, tiles},
                         number};
}

CAPPED_KERNEL(GROUP)
scan_once(STEP_PARAMS(args), struct tiled_scan_shape shape, global ulong *words)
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
    const struct tile tile = tile_of(s, shape, words, drawn);
#if VECTOR_WIDTH > 1
    if (tile.number < shape.along.vector.shares)
        vector_scan_tile(s, tile, shape.along.vector, scratch, stash);
    else
#endif
        scalar_scan_tile(s, tile, shape.along.scalar, scratch, stash);
}
