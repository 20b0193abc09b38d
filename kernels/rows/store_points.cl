/* The last walk along a row of a chain, which finds its inputs in the cache. */
INLINE void SIZED(store_points)(const step_t *s, struct task task, struct span span,
                                ROW(state) results)
{
    const index_t end = task.live ? span.count : 0;
    for (index_t unit = task.crew.lane; unit < end; unit += task.crew.lanes)
        SIZED(store_point)(s, SIZED(along)(s, task, span, unit), results);
}
