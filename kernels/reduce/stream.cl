/* reduce_span.cl for a specialized program: whole batches, which check nothing, and then what is
 * left. */
INLINE ROW(accumulators) SIZED(reduce_span)(const step_t *s, struct task task,
                                            struct unit_span span, int pass,
                                            ROW(accumulators) results)
{
    const struct unit_range run = share_of(span, task.part);
    const index_t end = task.live ? run.end : 0;
    ROW(accumulators) total = ROW(accumulators_nothing)(), lost = total;
    index_t first = run.begin + task.lane_group.lane;
#pragma unroll 1
    for (; first + (BATCH - 1) * LANES < end; first += BATCH * LANES) {
        const ROW(accumulators) batch =
            reduce_batch(s, task, span, first, BATCH, end, pass, results, 0);
        total = ROW(accumulators_absorb)(total, batch, &lost);
    }
    if (first >= end)
        return total;
    return ROW(accumulators_absorb)(
        total, reduce_batch(s, task, span, first, 1, end, pass, results, 0), &lost);
}
