/* Scans one tile of a row, and holds it while the work-group looks back for the sum before it. Each
 * subgroup takes a contiguous share, so that only the subgroups' totals cross a barrier.
 *
 * A work-group loads nothing while it looks back, so the tile is as large as it can be: a share has
 * SCAN_SLABS slabs, of which the last stays in registers and the others in local memory.
 *
 * Template parameters: WIDTH, the points of a unit. Requires SLAB_UNITS, and span.cl for the same
 * WIDTH. */
#include "rows/rows.cl"
#include "scan/lookback.cl"
#include "scan/shape.h"

#if !defined(WIDTH) || !defined(SLAB_UNITS)
#error "define WIDTH and SLAB_UNITS first"
#endif

#ifndef SLAB
#define SLAB (SUBGROUP_SIZE(GROUP) * SLAB_UNITS) /* the units of a slab */
#endif

/* Fills `units` with running sums that continue the subgroup's `total`. Gives the new total. */
INLINE scalar_accumulators SIZED(scan_slab)(const step_t *s, point row, struct unit_span span,
                                            index_t first, index_t end, scalar_accumulators total,
                                            SIZED(accumulators) * units,
                                            local scalar_accumulators *scratch)
{
    FOR_EACH (i, SLAB_UNITS) {
        const index_t unit = first + i * SUBGROUP_SIZE(GROUP);
        const point p = locate(s, row, span, min(unit, end - 1), ROW_RANK, RANK - 1, WIDTH);
        units[i] = SIZED(accumulators_lift)(s, p, 0, unit < end, scalar_accumulators_nothing());
    }
    FOR_EACH (i, SLAB_UNITS) {
        scalar_accumulators more = SIZED(scan_unit)(&units[i]);
        units[i] =
            SIZED(add_before)(scalar_accumulators_scan_subgroup(total, &more, scratch), units[i]);
        total = scalar_accumulators_join(total, more);
    }
    return total;
}

INLINE void SIZED(scan_tile)(const step_t *s, struct scan_tile tile, struct unit_span span,
                             local scalar_accumulators *scratch, local void *room)
{
    const scalar_accumulators nothing = scalar_accumulators_nothing();
    const struct unit_range run = share_of(span, tile.number);
    const index_t first =
        run.begin + ITEM / SUBGROUP_SIZE(GROUP) * (SLAB * SCAN_SLABS) + ITEM % SUBGROUP_SIZE(GROUP);
    local SIZED(accumulators) *stash = (local SIZED(accumulators) *)room + ITEM;
    SIZED(accumulators) units[SLAB_UNITS];
    scalar_accumulators total = nothing;
#pragma unroll 1
    for (int slab = 0; slab < SCAN_SLABS; slab++) {
        total = SIZED(scan_slab)(s, tile.row, span, first + slab * SLAB, run.end, total, units,
                                 scratch);
        if (slab < SCAN_SLABS - 1)
            FOR_EACH (i, SLAB_UNITS)
                stash[(slab * SLAB_UNITS + i) * GROUP] = units[i];
    }
    const scalar_accumulators in_tile =
        scalar_accumulators_scan_subgroups(nothing, &total, scratch);
    lookback_enter(tile.lookback, tile.number, total, scratch);
    const scalar_accumulators carry = lookback_before(tile.lookback, tile.number, scratch);
#pragma unroll 1
    for (int slab = SCAN_SLABS - 1; slab >= 0; slab--) {
        if (slab < SCAN_SLABS - 1)
            FOR_EACH (i, SLAB_UNITS)
                units[i] = stash[(slab * SLAB_UNITS + i) * GROUP];
        FOR_EACH (i, SLAB_UNITS) {
            const index_t unit = first + slab * SLAB + i * SUBGROUP_SIZE(GROUP);
            if (unit < run.end) {
                const point p = locate(s, tile.row, span, unit, ROW_RANK, RANK - 1, WIDTH);
                const SIZED(accumulators) sums = SIZED(add_before)(in_tile, units[i]);
                SIZED(store_point)(s, p, SIZED(add_before)(carry, sums));
            }
        }
    }
}

#undef WIDTH
