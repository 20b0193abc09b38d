/* A kernel in which each work-group takes one part of some rows, and deals those rows to its lane
 * groups. A work-group has either vectors of rows or single rows.
 *
 * Template parameters:
 *   TASK          the kernel's name; scalar_TASK() does a task, and vector_TASK() one across rows
 *   SCRATCH_T     the largest type that lanes exchange
 *   FIXED_LANES   whether the constant LANES_LOG2 gives the lanes of a row, and not `shape` */
#include "rows/rows.cl"
#include "rows/shape.h"

#if !defined(TASK) || !defined(SCRATCH_T) || !defined(FIXED_LANES)
#error "define TASK, SCRATCH_T and FIXED_LANES first"
#endif

#ifndef DO_TASKS
/* Calls function(s, task, along, partials) for this lane group's rows in one share of the span
 * `rows`, whose units have `width` rows. */
#define DO_TASKS(function, s, task, along, partials, rows, share, width, lanes_log2)          \
    const struct unit_range run = share_of(rows, share);                                      \
    for (index_t first = run.begin; first < run.end; first += GROUP >> lanes_log2) {          \
        const index_t unit = first + lane_group_number(lanes_log2);                           \
        task.live = unit < run.end;                                                           \
        task.partial = task.live ? unit : first;                                              \
        task.partials_per_part = rows.count;                                                  \
        task.row = locate(s, ORIGIN, rows, task.live ? unit : first, 0, ROW_RANK - 1, width); \
        function(s, task, along, partials);                                                   \
    }
#endif

KERNEL(GROUP)
TASK(STEP_PARAMS(args), struct row_shape shape, global void *vector_partials,
     global void *scalar_partials)
{
    BIND_STEP(s, args);
    local uchar scratch[GROUP * sizeof(SCRATCH_T)] __attribute__((aligned(__alignof__(SCRATCH_T))));
#if FIXED_LANES
    const int lanes_log2 = LANES_LOG2;
#else
    const int lanes_log2 = shape.lanes_log2;
#endif
    struct row_task task = {lane_group_of(lanes_log2, scratch), .part = get_group_id(0),
                            .parts = shape.parts};
    const index_t share = divide(&task.part, shape.row_shares);
#if VECTORS_ACROSS
    if (share < shape.rows.vector.shares) {
        DO_TASKS(PASTE(vector_, TASK), s, task, shape.along, vector_partials, shape.rows.vector,
                 share, VECTOR_WIDTH, lanes_log2)
        return;
    }
#endif
    DO_TASKS(PASTE(scalar_, TASK), s, task, shape.along, scalar_partials, shape.rows.scalar,
             share - shape.rows.vector.shares, 1, lanes_log2)
}

#undef TASK
#undef SCRATCH_T
#undef FIXED_LANES
