/* Makes the stores at each point of a row, such as the outputs of softmax, once the row's `results`
 * are known. The passes before have left the inputs in the cache.
 *
 * Template parameters: WIDTH, the points of a unit. Requires SIZED(store_point). */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

INLINE void SIZED(store_points)(const step_t *s, struct row_task task, struct unit_span span,
                                ROW(accumulators) results)
{
    const index_t end = task.live ? span.count : 0;
    for (index_t unit = task.lane_group.lane; unit < end; unit += task.lane_group.lanes)
        SIZED(store_point)(s, SIZED(unit_start)(s, task, span, unit), results);
}

#undef WIDTH
