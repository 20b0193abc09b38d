/* Scans one tile of a row, and holds it while the work-group learns what precedes it. Each team
 * takes a contiguous share, so that only the teams' totals cross a barrier.
 *
 * A work-group that waits for the ledger loads nothing, so the tile is as large as it can be: a
 * share has SCAN_SLABS slabs, of which the last stays in registers and the rest in local memory. */

#define SLAB (SCAN_TEAM * SLAB_UNITS)

/* Fills `units` with running sums that go on from the team's `total`, and gives the new total. */
INLINE narrow_state SIZED(scan_slab)(const step_t *s, point row, struct span span, index_t first,
                                     index_t end, narrow_state total, SIZED(state) * units,
                                     local narrow_state *board)
{
    FOR_EACH (i, SLAB_UNITS) {
        const index_t unit = first + i * SCAN_TEAM;
        const point p = locate(s, row, span, min(unit, end - 1), ROW_RANK, RANK - 1, WIDTH);
        units[i] = SIZED(state_lift)(s, p, 0, unit < end, narrow_state_nothing());
    }
    FOR_EACH (i, SLAB_UNITS) {
        narrow_state more = SIZED(scan_unit)(&units[i]);
        units[i] = SIZED(add_before)(narrow_state_scan_team(total, &more, board), units[i]);
        total = narrow_state_join(total, more);
    }
    return total;
}

INLINE void SIZED(scan_tile)(const step_t *s, struct tile tile, struct span span,
                             local narrow_state *board, local void *room)
{
    const narrow_state nothing = narrow_state_nothing();
    const struct run run = share_of(span, tile.number);
    const index_t first = run.begin + ITEM / SCAN_TEAM * (SLAB * SCAN_SLABS) + ITEM % SCAN_TEAM;
    local SIZED(state) *stash = (local SIZED(state) *)room + ITEM;
    SIZED(state) units[SLAB_UNITS];
    narrow_state total = nothing;
#pragma unroll 1
    for (int slab = 0; slab < SCAN_SLABS; slab++) {
        total =
            SIZED(scan_slab)(s, tile.row, span, first + slab * SLAB, run.end, total, units, board);
        if (slab < SCAN_SLABS - 1)
            FOR_EACH (i, SLAB_UNITS)
                stash[(slab * SLAB_UNITS + i) * GROUP] = units[i];
    }
    const narrow_state in_tile = narrow_state_scan_teams(nothing, &total, board);
    ledger_enter(tile.ledger, tile.number, total, board);
    const narrow_state carry = ledger_before(tile.ledger, tile.number, board);
#pragma unroll 1
    for (int slab = SCAN_SLABS - 1; slab >= 0; slab--) {
        if (slab < SCAN_SLABS - 1)
            FOR_EACH (i, SLAB_UNITS)
                units[i] = stash[(slab * SLAB_UNITS + i) * GROUP];
        FOR_EACH (i, SLAB_UNITS) {
            const index_t unit = first + slab * SLAB + i * SCAN_TEAM;
            if (unit < run.end) {
                const point p = locate(s, tile.row, span, unit, ROW_RANK, RANK - 1, WIDTH);
                const SIZED(state) sums = SIZED(add_before)(in_tile, units[i]);
                SIZED(store_point)(s, p, SIZED(add_before)(carry, sums));
            }
        }
    }
}
