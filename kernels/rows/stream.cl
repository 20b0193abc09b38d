/* fold.cl for a fitted program: whole batches, which check nothing, and then what is left. */
INLINE ROW(state) SIZED(fold)(const step_t *s, struct task task, struct span span, int pass,
                              ROW(state) results)
{
    const struct run run = share_of(span, task.part);
    const index_t end = task.live ? run.end : 0;
    ROW(state) total = ROW(state_nothing)(), lost = total;
    index_t first = run.begin + task.crew.lane;
#pragma unroll 1
    for (; first + (BATCH - 1) * LANES < end; first += BATCH * LANES) {
        const ROW(state) batch = fold_batch(s, task, span, first, BATCH, end, pass, results, 0);
        total = ROW(state_absorb)(total, batch, &lost);
    }
    if (first >= end)
        return total;
    return ROW(state_absorb)(total, fold_batch(s, task, span, first, 1, end, pass, results, 0),
                             &lost);
}
