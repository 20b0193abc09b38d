/* Reduces a part of a row, saves its state, and joins the saved states of several parts. Every lane
 * gets the result.
 *
 * Template parameters: WIDTH, the rows of a task. Requires scalar_reduce_span() and, if there are
 * vectors, vector_reduce_span(). */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

#define T ROW(accumulators)
#include "common/lane_join.cl"

INLINE ROW(accumulators)
    ROW(reduce_one_part)(const step_t *s, struct row_task task, struct unit_spans along, int pass,
                         ROW(accumulators) results)
{
    ROW(accumulators) total = ROW(reduce_span)(s, task, along.scalar, pass, results);
#if VECTORS_ALONG
    total =
        scalar_accumulators_join(total, vector_reduce_span(s, task, along.vector, pass, results));
#endif
    return ROW(accumulators_join_lanes)(total, task.lane_group);
}

INLINE void ROW(save_part)(struct row_task task, ROW(accumulators) state,
                           global ROW(accumulators) *partials)
{
    if (task.live && task.lane_group.lane == 0)
        partials[task.part * task.partials_per_part + task.partial] = state;
}

/* Joins the states that an earlier kernel saved for the first `count` parts. */
INLINE ROW(accumulators)
    ROW(join_parts)(struct row_task task, index_t count, global const ROW(accumulators) *partials)
{
    ROW(accumulators) total = ROW(accumulators_nothing)(), lost = total;
    const int lanes = task.lane_group.lanes;
    for (index_t first = task.lane_group.lane; first < count; first += lanes * BATCH) {
        ROW(accumulators) batch = ROW(accumulators_nothing)();
        FOR_EACH (i, BATCH) {
            const index_t part = first + i * lanes;
            const ROW(accumulators) saved =
                partials[min(part, count - 1) * task.partials_per_part + task.partial];
            batch =
                ROW(accumulators_join)(batch, part < count ? saved : ROW(accumulators_nothing)());
        }
        total = ROW(accumulators_absorb)(total, batch, &lost);
    }
    return ROW(accumulators_join_lanes)(total, task.lane_group);
}

#undef WIDTH
