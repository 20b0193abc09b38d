/* A reduction whose rows are one batch each, so that a crew holds a whole row in its registers.
 *
 * There is no loop, and each pass of a chain carries its values on to the next: softmax reads its
 * row once and takes each exponential once.
 *
 * Where one row would be too few bytes in flight, a crew takes HELD_ROWS. They also share the loads
 * of an operand that is the same for every row, such as a query. Only one pass with no stores at
 * points does that. */

#define CREWS (GROUP / LANES)
/* A crew's rows are runs of this many neighbours, and each lane finishes one row of a run. */
#define RUN (HELD_ROWS < LANES ? HELD_ROWS : LANES)

#define EACH_ROW(count) \
    UNROLLED            \
    for (int r = 0; r < (count); r++)

INLINE struct task held_task(const step_t *s, struct crew crew, index_t rows, int run, int in_run)
{
    const index_t row = (index_t)get_group_id(0) * (CREWS * HELD_ROWS) +
                        (run * CREWS + crew_number(LANES_LOG2)) * RUN + in_run;
    return (struct task){crew, unravel(s, ORIGIN, min(row, rows - 1), 0, ROW_RANK, -1),
                         .live = row < rows};
}

/* Joins each row's lanes. Two lanes that have the same rows take half each, and hand over their
 * states of the other half, so a run needs few more exchanges than one row. Afterwards `states[r]`
 * is this lane's row of run r. */
INLINE void join_rows(narrow_state *states, struct crew crew)
{
    UNROLLED
    for (int distance = 1; distance < RUN; distance *= 2) {
        EACH_ROW (HELD_ROWS / 2) {
            if (r >= HELD_ROWS / 2 / distance)
                continue;
            const narrow_state even = states[2 * r], odd = states[2 * r + 1];
            narrow_state kept = even, given = odd;
            if (crew.lane & distance) {
                kept = odd;
                given = even;
            }
            states[r] = narrow_state_join(kept, narrow_state_exchange(given, distance, crew.board));
        }
    }
    const struct crew same_row = {crew.lane / RUN, LANES / RUN, RUN, crew.board};
    states[0] = narrow_state_join_lanes(states[0], same_row);
}

KERNEL(GROUP) reduce_held(STEP_PARAMS, long rows, struct span along)
{
    BIND_STEP;
    local narrow_state board[GROUP];
    const struct crew crew = crew_of(LANES_LOG2, board);
    const narrow_state nothing = narrow_state_nothing();
    const index_t end = along.count;
    along.start = 0;

    carried values[BATCH];
    narrow_state results[HELD_ROWS];
    EACH_ROW (HELD_ROWS)
        results[r] = nothing;
    UNROLLED
    for (int pass = 0; pass < PASSES; pass++) {
        narrow_state states[HELD_ROWS];
        EACH_ROW (HELD_ROWS)
            states[r] = fold_batch(s, held_task(s, crew, rows, r / RUN, r % RUN), along, crew.lane,
                                   SURE_UNITS, end, pass, results[r], values);
        join_rows(states, crew);
        /* A sum starts from 0, and so is never -0. */
        EACH_ROW (HELD_ROWS / RUN)
            results[r] = narrow_state_keep(results[r], narrow_state_join(nothing, states[r]), pass);
    }

    EACH_ROW (HELD_ROWS / RUN) {
        const struct task task = held_task(s, crew, rows, r, crew.lane % RUN);
        if (task.live && crew.lane < RUN)
            narrow_store_row(s, task.row, results[r]);
    }
#if STORES_POINTS
    const struct task task = held_task(s, crew, rows, 0, 0);
    EACH_IN_BATCH {
        const point p = SIZED(along)(s, task, along, batch_unit(crew.lane, i, SURE_UNITS, end));
        if (task.live && (i < SURE_UNITS || crew.lane + i * LANES < end))
            carrying_store_point(s, p, results[0], &values[i]);
    }
#endif
}
