/* A reduction whose rows are one batch each, so that a lane group holds a whole row in its
 * registers.
 *
 * There is no loop, and each pass of a chain carries its values on to the next: softmax reads its
 * row once and takes each exponential once.
 *
 * Where one row would be too few bytes in flight, a lane group takes ROWS_IN_REGISTERS. They also
 * share the loads of an operand that is the same for every row, such as a query. Only one pass with
 * no stores at points does that. */

#define LANE_GROUPS (GROUP / LANES)
/* A lane group's rows are runs of this many neighbours, and each lane finishes one row of a run. */
#define RUN (ROWS_IN_REGISTERS < LANES ? ROWS_IN_REGISTERS : LANES)

#define EACH_ROW(count) \
    UNROLLED            \
    for (int r = 0; r < (count); r++)

INLINE struct task task_in_registers(const step_t *s, struct lane_group lane_group, index_t rows,
                                     int run, int in_run)
{
    const index_t row = (index_t)get_group_id(0) * (LANE_GROUPS * ROWS_IN_REGISTERS) +
                        (run * LANE_GROUPS + lane_group_number(LANES_LOG2)) * RUN + in_run;
    return (struct task){lane_group, unravel(s, ORIGIN, min(row, rows - 1), 0, ROW_RANK, -1),
                         .live = row < rows};
}

/* Joins each row's lanes. Two lanes that have the same rows take half each, and hand over their
 * states of the other half, so a run needs few more exchanges than one row. Afterwards `states[r]`
 * is this lane's row of run r. */
INLINE void join_rows(scalar_accumulators *states, struct lane_group lane_group)
{
    UNROLLED
    for (int distance = 1; distance < RUN; distance *= 2) {
        EACH_ROW (ROWS_IN_REGISTERS / 2) {
            if (r >= ROWS_IN_REGISTERS / 2 / distance)
                continue;
            const scalar_accumulators even = states[2 * r], odd = states[2 * r + 1];
            scalar_accumulators kept = even, given = odd;
            if (lane_group.lane & distance) {
                kept = odd;
                given = even;
            }
            states[r] = scalar_accumulators_join(
                kept, scalar_accumulators_exchange(given, distance, lane_group.scratch));
        }
    }
    const struct lane_group same_row = {lane_group.lane / RUN, LANES / RUN, RUN,
                                        lane_group.scratch};
    states[0] = scalar_accumulators_join_lanes(states[0], same_row);
}

KERNEL(GROUP) reduce_in_registers(STEP_PARAMS(args), long rows, struct unit_span along)
{
    BIND_STEP(s, args);
    local scalar_accumulators scratch[GROUP];
    const struct lane_group lane_group = lane_group_of(LANES_LOG2, scratch);
    const scalar_accumulators nothing = scalar_accumulators_nothing();
    const index_t end = along.count;
    along.start = 0;

    carried values[BATCH];
    scalar_accumulators results[ROWS_IN_REGISTERS];
    EACH_ROW (ROWS_IN_REGISTERS)
        results[r] = nothing;
    UNROLLED
    for (int pass = 0; pass < PASSES; pass++) {
        scalar_accumulators states[ROWS_IN_REGISTERS];
        EACH_ROW (ROWS_IN_REGISTERS)
            states[r] =
                reduce_batch(s, task_in_registers(s, lane_group, rows, r / RUN, r % RUN), along,
                             lane_group.lane, SURE_UNITS, end, pass, results[r], values);
        join_rows(states, lane_group);
        /* A sum starts from 0, and so is never -0. */
        EACH_ROW (ROWS_IN_REGISTERS / RUN)
            results[r] = scalar_accumulators_keep(
                results[r], scalar_accumulators_join(nothing, states[r]), pass);
    }

    EACH_ROW (ROWS_IN_REGISTERS / RUN) {
        const struct task task = task_in_registers(s, lane_group, rows, r, lane_group.lane % RUN);
        if (task.live && lane_group.lane < RUN)
            scalar_store_row(s, task.row, results[r]);
    }
#if STORES_POINTS
    const struct task task = task_in_registers(s, lane_group, rows, 0, 0);
    FOR_EACH (i, BATCH) {
        const point p =
            SIZED(along)(s, task, along, batch_unit(lane_group.lane, i, SURE_UNITS, end));
        if (task.live && (i < SURE_UNITS || lane_group.lane + i * LANES < end))
            carrying_store_point(s, p, results[0], &values[i]);
    }
#endif
}
