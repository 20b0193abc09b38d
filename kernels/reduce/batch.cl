/* Reduces a batch in a specialized program, which knows its LANES. A lane's units then lie at
 * constant distances, so all of the batch's loads share one address and are in flight together. */

/* Joins `count` neighbouring states into the first, as a tree that keeps their order. */
#define APPEND_ALL(append, states, count)                       \
    UNROLLED                                                    \
    for (int gap = 1; gap < (count); gap *= 2) {                \
        UNROLLED                                                \
        for (int i = 0; i < (count); i++)                       \
            if (i % (2 * gap) == 0 && i + gap < (count))        \
                states[i] = append(states[i], states[i + gap]); \
    }

#if !ROWS_IN_REGISTERS
/* A row that streams by leaves nothing behind for the next pass. */
typedef char carried;
#define carrying_accumulators_lift(s, p, pass, wanted, results, unit) \
    SIZED(accumulators_lift)(s, p, pass, wanted, results)
#endif

INLINE ROW(accumulators) collapse_in_order(SIZED(accumulators) unit)
{
#if ALONG_WIDTH == 1
    return unit;
#else
    scalar_accumulators points[WIDTH];
    FOR_EACH (lane, WIDTH)
        points[lane] = vector_accumulators_lane(unit, lane);
    APPEND_ALL(scalar_accumulators_append, points, WIDTH)
    return points[0];
#endif
}

/* Unit `i` of the batch from `first`. The first `sure` are known to come before `end`. Any other
 * that does not stands on the last unit, so that its load needs no branch. */
INLINE index_t batch_unit(index_t first, int i, int sure, index_t end)
{
    return i < sure ? first + i * LANES : min(first + i * LANES, end - 1);
}

INLINE ROW(accumulators) reduce_batch(const step_t *s, struct task task, struct unit_span span,
                                      index_t first, int sure, index_t end, int pass,
                                      ROW(accumulators) results, carried *values)
{
    ROW(accumulators) units[BATCH];
    FOR_EACH (i, BATCH) {
        const point p = SIZED(along)(s, task, span, batch_unit(first, i, sure, end));
        units[i] =
            collapse_in_order(carrying_accumulators_lift(s, p, pass, true, results, &values[i]));
        if (i >= sure && first + i * LANES >= end)
            units[i] = ROW(accumulators_nothing)();
    }
    APPEND_ALL(ROW(accumulators_append), units, BATCH)
    return units[0];
}
