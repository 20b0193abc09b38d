/* The kernel of scan/one_pass.cl, for a plain array and any width and size of tile. It looks back
 * in the same way, but holds no tile meanwhile: it goes through it once for its total, and again to
 * store its sums. */
#ifndef GENERAL_ROW_TILES_CL
#define GENERAL_ROW_TILES_CL

#include "general/row_units.cl"
#include "scan/lookback.cl"

/* Gives the total of this subgroup's share of a tile, as scan/tile.cl does. */
INLINE state scan_share(const struct row *row, long tile, bool stores, state in_tile, state carry,
                        local state *scratch)
{
    const struct row_order *order = &row->shape->order;
    const bool vectors = tile < order->along.vector.shares;
    struct unit_span span = order->along.scalar;
    if (vectors)
        span = order->along.vector;
    const struct unit_range run = share_of(span, tile);
    const int lanes = SUBGROUP_SIZE(GROUP);
    int item_units = span.share / GROUP;
    long unit = run.begin + ITEM / lanes * lanes * item_units + ITEM % lanes;
    state total = NOTHING;
    /* PoCL copies all that follows a loop with barriers, if the loop may be skipped. */
    do {
        const struct points points =
            points_of(row, span, vectors ? order->width : 1, unit, unit < run.end);
        state more = sum_points(row, points);
        const state before = scalar_accumulators_scan_subgroup(total, &more, scratch);
        if (stores)
            store_sums(row, points, before, in_tile, carry);
        total = JOIN(total, more);
        unit += lanes;
    } while (--item_units > 0);
    return total;
}

KERNEL(GROUP) scan_one_pass(ROWS_PARAMS(shape), struct divisor tiles, global ulong *words)
{
    local state scratch[GROUP];
    local uint drawn;
    if (ITEM == 0)
        drawn = atomic_inc((global uint *)words);
    BARRIER();
    long number = drawn;
    const long tile = divide(&number, tiles);
    const struct row row = row_numbered(BIND_ROW(shape), number);
    const struct lookback lookback = lookback_of_row(words, number, tiles.value);
    state total = scan_share(&row, tile, false, NOTHING, NOTHING, scratch);
    const state in_tile = scalar_accumulators_scan_subgroups(NOTHING, &total, scratch);
    lookback_enter(lookback, tile, total, scratch);
    scan_share(&row, tile, true, in_tile, lookback_before(lookback, tile, scratch), scratch);
}

#endif
