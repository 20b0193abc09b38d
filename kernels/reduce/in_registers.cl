/* A reduction whose rows are one batch for each lane, so that a lane group holds a whole row in its
 * registers (steps/reduce_specialize.c).
 *
 * There is no loop along the row, and each pass carries its values on to the next: softmax reads
 * its row once and takes each exponential once.
 *
 * Where one row would be too few bytes in flight, a lane group takes several. They also share the
 * loads of an operand that is the same for every row, such as a query. Only a step with one pass
 * and no stores at points does that.
 *
 * Requires from "generated.h", besides what rows/rows.cl lists:
 *   LANES_LOG2          the logarithm of the lanes of a row
 *   ROWS_IN_REGISTERS   the rows that a lane group takes; a power of two
 *   SURE_UNITS          the units of a batch that lie within the row for every lane
 *   PASSES              the passes along a row
 *   STORES_POINTS       whether the step stores at each point
 *   scalar_store_row(s, row, results), which makes the stores of a row
 *   carried, a struct of the values computed for a unit, which carrying_accumulators_lift() fills
 *     and reads in place of accumulators_lift(), and carrying_store_point() reads */
#include "generated.h"

#include "reduce/batch.cl"
#include "rows/rows.cl"

#if !defined(LANES_LOG2) || !defined(ROWS_IN_REGISTERS) || !defined(SURE_UNITS)
#error "define LANES_LOG2, ROWS_IN_REGISTERS and SURE_UNITS first"
#endif
#if !defined(PASSES) || !defined(STORES_POINTS)
#error "define PASSES and STORES_POINTS first"
#endif
#if ACROSS
#error "rows in registers need vectors that run along them"
#endif

#define T scalar_accumulators
#include "common/lane_join.cl"

#define LANE_GROUPS (GROUP / LANES)
/* A lane group's rows are runs of this many neighbours, and each lane finishes one row of a run. */
#define RUN (ROWS_IN_REGISTERS < LANES ? ROWS_IN_REGISTERS : LANES)

/* The task for row `in_run` of this lane group's run number `run`. */
INLINE struct row_task task_in_registers(const step_t *s, struct lane_group lane_group,
                                         index_t rows, int run, int in_run)
{
    const index_t row = (index_t)get_group_id(0) * (LANE_GROUPS * ROWS_IN_REGISTERS) +
                        (run * LANE_GROUPS + lane_group_number(LANES_LOG2)) * RUN + in_run;
    return (struct row_task){lane_group, unravel(s, ORIGIN, min(row, rows - 1), 0, ROW_RANK, -1),
                             .live = row < rows};
}

/* Joins each row's lanes. Two lanes that have the same rows take half each, and hand over their
 * states of the other half, so a run needs few more exchanges than one row. Afterwards `states[r]`
 * is this lane's row of run r. */
INLINE void join_rows(scalar_accumulators *states, struct lane_group lane_group)
{
    UNROLLED
    for (int distance = 1; distance < RUN; distance *= 2) {
        FOR_EACH (r, ROWS_IN_REGISTERS / 2) {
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
    FOR_EACH (r, ROWS_IN_REGISTERS)
        results[r] = nothing;
    UNROLLED
    for (int pass = 0; pass < PASSES; pass++) {
        scalar_accumulators states[ROWS_IN_REGISTERS];
        FOR_EACH (r, ROWS_IN_REGISTERS)
            states[r] =
                reduce_batch(s, task_in_registers(s, lane_group, rows, r / RUN, r % RUN), along,
                             lane_group.lane, SURE_UNITS, end, pass, results[r], values);
        join_rows(states, lane_group);
        /* Joining to `nothing` starts a sum from 0, so that it is never -0. */
        FOR_EACH (r, ROWS_IN_REGISTERS / RUN)
            results[r] = scalar_accumulators_keep(
                results[r], scalar_accumulators_join(nothing, states[r]), pass);
    }

    FOR_EACH (r, ROWS_IN_REGISTERS / RUN) {
        const struct row_task task =
            task_in_registers(s, lane_group, rows, r, lane_group.lane % RUN);
        if (task.live && lane_group.lane < RUN)
            scalar_store_row(s, task.row, results[r]);
    }
#if STORES_POINTS
    const struct row_task task = task_in_registers(s, lane_group, rows, 0, 0);
    FOR_EACH (i, BATCH) {
        const point p =
            WIDEST(unit_start)(s, task, along, batch_unit(lane_group.lane, i, SURE_UNITS, end));
        if (task.live && (i < SURE_UNITS || lane_group.lane + i * LANES < end))
            carrying_store_point(s, p, results[0], &values[i]);
    }
#endif
}
