/* The last walk along a row of a chain, which finds its inputs in the cache. */
INLINE void SIZED(store_points)(const step_t *s, struct task task, struct unit_span span,
                                ROW(accumulators) results)
{
    const index_t end = task.live ? span.count : 0;
    for (index_t unit = task.lane_group.lane; unit < end; unit += task.lane_group.lanes)
        SIZED(store_point)(s, SIZED(along)(s, task, span, unit), results);
}
