/* What a lane group does in each kernel of reduce.cl.
 *
 * Template parameters: WIDTH, the rows of a task. Requires rows/parts.cl for the same WIDTH, and
 * with STORES_POINTS store_points.cl. */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

INLINE void ROW(finish_row)(const step_t *s, struct row_task task, ROW(accumulators) results)
{
    if (task.live && task.lane_group.lane == 0)
        ROW(store_row)(s, task.row, results);
}

INLINE void ROW(reduce)(const step_t *s, struct row_task task, struct unit_spans along,
                        global ROW(accumulators) *partials)
{
    ROW(accumulators) results = ROW(accumulators_nothing)();
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
        results = ROW(accumulators_keep)(results,
                                         ROW(reduce_one_part)(s, task, along, pass, results), pass);

    if (task.parts > 1)
        ROW(save_part)(task, results, partials);
    else
        ROW(finish_row)(s, task, results);
#if STORES_POINTS
#if VECTORS_ALONG
    vector_store_points(s, task, along.vector, results);
#endif
    ROW(store_points)(s, task, along.scalar, results);
#endif
}

INLINE void ROW(reduce_parts)(const step_t *s, struct row_task task, struct unit_spans along,
                              global ROW(accumulators) *partials)
{
    ROW(finish_row)(s, task, ROW(join_parts)(task, task.parts, partials));
}

#undef WIDTH
