/* Reduces one lane's units of a part of a row, for any number of lanes.
 *
 * Template parameters: WIDTH, the points of a unit. */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

/* Joins the points of a unit that belong to one row, as a tree. */
INLINE ROW(accumulators) SIZED(collapse)(SIZED(accumulators) state)
{
#if ALONG_WIDTH == 1
    return state;
#else
    scalar_accumulators lanes[WIDTH];
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = vector_accumulators_lane(state, lane);
#pragma unroll
    for (int i = WIDTH - 1; i > 0; i--) {
        const int partner = i - (i >= 8 ? 8 : i >= 4 ? 4 : i >= 2 ? 2 : 1);
        lanes[partner] = scalar_accumulators_join(lanes[partner], lanes[i]);
    }
    return lanes[0];
#endif
}

/* `results` are those of the passes before `pass`. A batch has no branch in it, so that its loads
 * are in flight together: a unit past the end reads the first again and is left out. */
INLINE ROW(accumulators) SIZED(reduce_span)(const step_t *s, struct row_task task,
                                            struct unit_span span, int pass,
                                            ROW(accumulators) results)
{
    const struct unit_range run = share_of(span, task.part);
    const index_t end = task.live ? run.end : 0;
    const int lanes = task.lane_group.lanes;
    ROW(accumulators) total = ROW(accumulators_nothing)(), lost = total;
    for (index_t first = run.begin + task.lane_group.lane; first < end; first += lanes * BATCH) {
        SIZED(accumulators) batch = SIZED(accumulators_nothing)();
        FOR_EACH (i, BATCH) {
            const bool wanted = first + i * lanes < end;
            if (SERIAL && !wanted)
                break;
            const point p = SIZED(unit_start)(s, task, span, wanted ? first + i * lanes : first);
            batch = SIZED(accumulators_join)(batch,
                                             SIZED(accumulators_lift)(s, p, pass, wanted, results));
        }
        total = ROW(accumulators_absorb)(total, SIZED(collapse)(batch), &lost);
    }
    return total;
}

#undef WIDTH
