/* The kernel `scan` of scan/scan.cl, for a plain array and any order. */
#ifndef GENERAL_ROW_SCAN_CL
#define GENERAL_ROW_SCAN_CL

#include "general/row_units.cl"

/* As scan/span.cl. */
INLINE state scan_span(const struct row *row, const struct rows_task *task, struct unit_span span,
                       int width, state carry)
{
    const struct unit_range run = share_of(span, task->part);
    const int lanes = task->lane_group.lanes, batch_units = lanes * row->shape->order.batch;
    state so_far = NOTHING, lost = NOTHING;
    for (long first = run.begin; first < run.end; first += lanes) {
        const long unit = first + task->lane_group.lane;
        const struct points points =
            points_of(row, span, width, unit, row->number < task->end_row && unit < run.end);
        state total = sum_points(row, points);
        const state before = scalar_accumulators_scan_lanes(NOTHING, &total, task->lane_group);
        store_sums(row, points, JOIN(so_far, before), NOTHING, carry);
        so_far = JOIN(so_far, total);
        if (((first + lanes - run.begin) & (batch_units - 1)) == 0 || first + lanes >= run.end) {
            carry = scalar_accumulators_absorb(carry, so_far, &lost);
            so_far = NOTHING;
        }
    }
    return carry;
}

/* `reduce` has saved the total of each part, if there are several. */
KERNEL(GROUP) scan(ROWS_PARAMS(shape))
{
    local state scratch[GROUP];
    const struct rows_task task = rows_task_of(&shape, scratch);
    for (long first = task.first_row; first < task.end_row; first += task.lane_groups) {
        const struct row row = row_numbered(BIND_ROW(shape), first + task.lane_group_number);
        const struct walk earlier_parts = {
            .first = task.lane_group.lane,
            .end = row.number < task.end_row ? task.part : 0,
            .width = 1,
            .batch = shape.order.batch,
            .lanes = task.lane_group.lanes,
            .saved_parts = shape.order.parts,
        };
        state carry =
            scalar_accumulators_join_lanes(join_walk(&row, earlier_parts), task.lane_group);
        struct unit_span span = shape.order.along.vector;
#pragma unroll 1
        for (int vectors = 1; vectors >= 0; vectors--, span = shape.order.along.scalar)
            carry = scan_span(&row, &task, span, vectors ? shape.order.width : 1, carry);
    }
}

#endif
