/* Scans a part of a row in order, one batch of units for each lane at a time.
 *
 * Template parameters: WIDTH, the points of a unit. Requires batch.cl for the rows that such a unit
 * has, SUM_T and SIZED(store_point). */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

/* Turns a unit's values into its running sums, and gives the last. */
INLINE ROW(accumulators) SIZED(scan_unit)(SIZED(accumulators) * unit)
{
#if ALONG_WIDTH == 1
    return *unit;
#else
    scalar_accumulators total = scalar_accumulators_nothing();
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++) {
        total = scalar_accumulators_join(total, vector_accumulators_lane(*unit, lane));
        LANE(SUM_T, unit->value0, lane) = total.value0;
    }
    return total;
#endif
}

/* Adds the sum of what precedes a unit to each of its running sums. */
INLINE SIZED(accumulators) SIZED(add_before)(ROW(accumulators) before, SIZED(accumulators) unit)
{
    return SIZED(accumulators_join)((SIZED(accumulators)){(VEC(SUM_T))(before.value0)}, unit);
}

/* Takes in `carry` the sum of all points before the part, and gives the sum up to its end. */
INLINE ROW(accumulators) SIZED(scan_span)(const step_t *s, struct row_task task,
                                          struct unit_span span, ROW(accumulators) carry)
{
    const struct unit_range run = share_of(span, task.part);
    const int lanes = task.lane_group.lanes;
    const ROW(accumulators) nothing = ROW(accumulators_nothing)();
    ROW(accumulators) lost = nothing;
    for (index_t first = run.begin; first < run.end; first += lanes * BATCH) {
        SIZED(accumulators) units[BATCH];
        ROW(batch) totals, before;
        FOR_EACH (i, BATCH) {
            const index_t unit = first + i * lanes + task.lane_group.lane;
            const point p = SIZED(unit_start)(s, task, span, min(unit, run.end - 1));
            units[i] = SIZED(accumulators_lift)(s, p, 0, unit < run.end, nothing);
            totals.of[i] = SIZED(scan_unit)(&units[i]);
            before.of[i] = nothing;
        }
        before = ROW(batch_scan_lanes)(before, &totals, task.lane_group);

        ROW(accumulators) so_far = nothing;
        FOR_EACH (i, BATCH) {
            const index_t unit = first + i * lanes + task.lane_group.lane;
            /* The small sums are joined first, so that only one rounding is at the carry's size. */
            const SIZED(accumulators) near =
                SIZED(add_before)(ROW(accumulators_join)(so_far, before.of[i]), units[i]);
            if (task.live && unit < run.end) {
                const point p = SIZED(unit_start)(s, task, span, unit);
                SIZED(store_point)(s, p, SIZED(add_before)(carry, near));
            }
            so_far = ROW(accumulators_join)(so_far, totals.of[i]);
        }
        carry = ROW(accumulators_absorb)(carry, so_far, &lost);
    }
    return carry;
}

#undef WIDTH
