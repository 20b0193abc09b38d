/* Reduces a batch in a specialized program, where the lanes of a row are a constant. A lane's units
 * then lie at constant distances, so all of the batch's loads share one address register and are in
 * flight together.
 *
 * Requires LANES_LOG2 and ROWS_IN_REGISTERS, which is 0 outside in_registers.cl. */
#ifndef REDUCE_BATCH_CL
#define REDUCE_BATCH_CL

#include "rows/rows.cl"

#if !defined(LANES_LOG2) || !defined(ROWS_IN_REGISTERS)
#error "define LANES_LOG2 and ROWS_IN_REGISTERS first"
#endif

#define LANES (1 << LANES_LOG2)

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
/* A row that is read again for each pass carries no values from one to the next. */
typedef char carried;
#endif

/* Joins the points of a unit that belong to one row. */
INLINE WIDEST_ROW(accumulators) collapse_in_order(WIDEST(accumulators) unit)
{
#if !VECTORS_ALONG
    return unit;
#else
    scalar_accumulators points[VECTOR_WIDTH];
    FOR_EACH (lane, VECTOR_WIDTH)
        points[lane] = vector_accumulators_lane(unit, lane);
    APPEND_ALL(scalar_accumulators_append, points, VECTOR_WIDTH)
    return points[0];
#endif
}

/* Unit `i` of the batch from `first`. The first `sure` are known to come before `end`. Any other
 * that does not is replaced by the last unit, so that its load needs no branch. */
INLINE index_t batch_unit(index_t first, int i, int sure, index_t end)
{
    return i < sure ? first + i * LANES : min(first + i * LANES, end - 1);
}

/* The state of this lane's batch in one pass, given the `results` of the passes before. */
INLINE WIDEST_ROW(accumulators) reduce_batch(const step_t *s, struct row_task task,
                                             struct unit_span span, index_t first, int sure,
                                             index_t end, int pass,
                                             WIDEST_ROW(accumulators) results, carried *values)
{
    WIDEST_ROW(accumulators) units[BATCH];
    FOR_EACH (i, BATCH) {
        const point p = WIDEST(unit_start)(s, task, span, batch_unit(first, i, sure, end));
#if ROWS_IN_REGISTERS
        units[i] =
            collapse_in_order(carrying_accumulators_lift(s, p, pass, true, results, &values[i]));
#else
        units[i] = collapse_in_order(WIDEST(accumulators_lift)(s, p, pass, true, results));
#endif
        if (i >= sure && first + i * LANES >= end)
            units[i] = WIDEST_ROW(accumulators_nothing)();
    }
    APPEND_ALL(WIDEST_ROW(accumulators_append), units, BATCH)
    return units[0];
}

#endif
