/* The general tier's reductions and scans of one accumulator over a plain array (general/rows.c).
 * Their shape and order are arguments.
 *
 * `reduce` stores each row's result, or saves the state of each part if there are several. A second
 * launch then takes those states as its terms.
 *
 * Requires from "generated.h", besides what rows/rows.cl and row_terms.cl list:
 *   SCANS      whether the accumulator is a sum, and so has the kernel `scan`
 *   ONE_PASS   whether the program has `scan_one_pass` instead of the others */
#include "generated.h"

#include "general/row_order.cl"

#if !defined(SCANS) || !defined(ONE_PASS)
#error "define SCANS and ONE_PASS first"
#endif

#if ONE_PASS
#include "general/row_tiles.cl"
#else
/* Where a row has more lanes than a work-group has items, an item stands for several neighbours. */
INLINE state join_item(const struct row *row, const struct rows_task *task)
{
    const int lanes = 1 << max((int)row->shape->order.lanes_log2 - GROUP_LOG2, 0);
    state pending[ORDER_TREE_LEVELS], tree = NOTHING;
    for (int i = 0; i < lanes; i++)
        tree = add_leaf(pending, i, join_lane(row, task->part, task->lane_group.lane * lanes + i));
    return tree;
}

KERNEL(GROUP) reduce(ROWS_PARAMS(shape))
{
    local state scratch[GROUP];
    const struct rows_task task = rows_task_of(&shape, scratch);
    for (long first = task.first_row; first < task.end_row; first += task.lane_groups) {
        const struct row row = row_numbered(BIND_ROW(shape), first + task.lane_group_number);
        const bool live = row.number < task.end_row;
        const state total = scalar_accumulators_join_lanes(live ? join_item(&row, &task) : NOTHING,
                                                           task.lane_group);
        if (!live || task.lane_group.lane > 0)
            continue;
        if (shape.order.parts > 1)
            row.saved[element_of(&row, shape.order.parts, task.part)] = total;
        else
            store_result(&row, row.number, result_of(&row, total));
    }
}

#if SCANS
#include "general/row_scan.cl"
#endif
#endif
