/* The state of a part of a row, and of several parts. Every lane gets the answer. */

INLINE ROW(state) ROW(fold_part)(const step_t *s, struct task task, struct spans along, int pass,
                                 ROW(state) results)
{
    ROW(state) total = ROW(fold)(s, task, along.narrow, pass, results);
#if WIDE_ALONG
    total = narrow_state_join(total, wide_fold(s, task, along.wide, pass, results));
#endif
    return ROW(state_join_lanes)(total, task.crew);
}

INLINE void ROW(save_part)(struct task task, ROW(state) state, global ROW(state) *partials)
{
    if (task.live && task.crew.lane == 0)
        partials[task.part * task.partials_per_part + task.partial] = state;
}

/* Of the first `count` parts that an earlier kernel saved. */
INLINE ROW(state)
    ROW(join_parts)(struct task task, index_t count, global const ROW(state) *partials)
{
    ROW(state) total = ROW(state_nothing)(), lost = total;
    const int lanes = task.crew.lanes;
    for (index_t first = task.crew.lane; first < count; first += lanes * BATCH) {
        ROW(state) batch = ROW(state_nothing)();
        EACH_IN_BATCH {
            const index_t part = first + i * lanes;
            const ROW(state) saved =
                partials[min(part, count - 1) * task.partials_per_part + task.partial];
            batch = ROW(state_join)(batch, part < count ? saved : ROW(state_nothing)());
        }
        total = ROW(state_absorb)(total, batch, &lost);
    }
    return ROW(state_join_lanes)(total, task.crew);
}
