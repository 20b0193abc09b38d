/* Folds one lane's units of a part of a row. */

INLINE ROW(state) SIZED(collapse)(SIZED(state) state)
{
#if ALONG_WIDTH == 1
    return state;
#else
    narrow_state lanes[WIDTH];
#pragma unroll
    for (int lane = 0; lane < WIDTH; lane++)
        lanes[lane] = wide_state_lane(state, lane);
#pragma unroll
    for (int i = WIDTH - 1; i > 0; i--) {
        const int partner = i - (i >= 8 ? 8 : i >= 4 ? 4 : i >= 2 ? 2 : 1);
        lanes[partner] = narrow_state_join(lanes[partner], lanes[i]);
    }
    return lanes[0];
#endif
}

/* A batch has no branch in it, so that its loads are in flight together: a unit past the end reads
 * the first again and counts for nothing. */
INLINE ROW(state) SIZED(fold)(const step_t *s, struct task task, struct span span, int pass,
                              ROW(state) results)
{
    const struct run run = share_of(span, task.part);
    const index_t end = task.live ? run.end : 0;
    const int lanes = task.crew.lanes;
    ROW(state) total = ROW(state_nothing)(), lost = total;
    for (index_t first = run.begin + task.crew.lane; first < end; first += lanes * BATCH) {
        SIZED(state) batch = SIZED(state_nothing)();
        EACH_IN_BATCH {
            const bool wanted = first + i * lanes < end;
            if (SERIAL && !wanted)
                break;
            const point p = SIZED(along)(s, task, span, wanted ? first + i * lanes : first);
            batch = SIZED(state_join)(batch, SIZED(state_lift)(s, p, pass, wanted, results));
        }
        total = ROW(state_absorb)(total, SIZED(collapse)(batch), &lost);
    }
    return total;
}
