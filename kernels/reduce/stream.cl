/* rows/reduce_span.cl for the widest units of a specialized program. It takes whole batches, which
 * need no bounds check, and then one batch for the units that are left. */
#ifndef REDUCE_STREAM_CL
#define REDUCE_STREAM_CL

#include "reduce/batch.cl"

INLINE WIDEST_ROW(accumulators)
    WIDEST(reduce_span)(const step_t *s, struct row_task task, struct unit_span span, int pass,
                        WIDEST_ROW(accumulators) results)
{
    const struct unit_range run = share_of(span, task.part);
    const index_t end = task.live ? run.end : 0;
    WIDEST_ROW(accumulators) total = WIDEST_ROW(accumulators_nothing)(), lost = total;
    index_t first = run.begin + task.lane_group.lane;
#pragma unroll 1
    for (; first + (BATCH - 1) * LANES < end; first += BATCH * LANES) {
        const WIDEST_ROW(accumulators) batch =
            reduce_batch(s, task, span, first, BATCH, end, pass, results, 0);
        total = WIDEST_ROW(accumulators_absorb)(total, batch, &lost);
    }
    if (first >= end)
        return total;
    return WIDEST_ROW(accumulators_absorb)(
        total, reduce_batch(s, task, span, first, 1, end, pass, results, 0), &lost);
}

#endif
