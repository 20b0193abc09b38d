/* Scans a part of a row in order, one batch of units for each lane at a time. SUM is the type of
 * the one accumulator. */

/* Turns a unit's values into its running sums, and gives the last. */
INLINE ROW(state) SIZED(scan_unit)(SIZED(state) * unit)
{
#if ALONG_WIDTH == 1
    return *unit;
#else
    narrow_state total = narrow_state_nothing();
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++) {
        total = narrow_state_join(total, wide_state_lane(*unit, lane));
        LANE(SUM, unit->fold0) = total.fold0;
    }
    return total;
#endif
}

INLINE SIZED(state) SIZED(add_before)(ROW(state) before, SIZED(state) unit)
{
    return SIZED(state_join)((SIZED(state)){(VEC(SUM))(before.fold0)}, unit);
}

/* `carry` is the sum of all before the part, and the result that of all up to its end. */
INLINE ROW(state) SIZED(scan_span)(const step_t *s, struct task task, struct span span,
                                   ROW(state) carry)
{
    const struct run run = share_of(span, task.part);
    const int lanes = task.crew.lanes;
    const ROW(state) nothing = ROW(state_nothing)();
    ROW(state) lost = nothing;
    for (index_t first = run.begin; first < run.end; first += lanes * BATCH) {
        SIZED(state) units[BATCH];
        ROW(batch) totals, before;
        EACH_IN_BATCH {
            const index_t unit = first + i * lanes + task.crew.lane;
            const point p = SIZED(along)(s, task, span, min(unit, run.end - 1));
            units[i] = SIZED(state_lift)(s, p, 0, unit < run.end, nothing);
            totals.of[i] = SIZED(scan_unit)(&units[i]);
            before.of[i] = nothing;
        }
        before = ROW(batch_scan_lanes)(before, &totals, task.crew);

        ROW(state) so_far = nothing;
        EACH_IN_BATCH {
            const index_t unit = first + i * lanes + task.crew.lane;
            /* The small sums are joined first, so that only one rounding is at the carry's size. */
            const SIZED(state) near =
                SIZED(add_before)(ROW(state_join)(so_far, before.of[i]), units[i]);
            if (task.live && unit < run.end) {
                const point p = SIZED(along)(s, task, span, unit);
                SIZED(store_point)(s, p, SIZED(add_before)(carry, near));
            }
            so_far = ROW(state_join)(so_far, totals.of[i]);
        }
        carry = ROW(state_absorb)(carry, so_far, &lost);
    }
    return carry;
}
