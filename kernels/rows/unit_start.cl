/* The first point of a unit of a task's row.
 *
 * Template parameters: WIDTH, the points of a unit. */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

INLINE point SIZED(unit_start)(const step_t *s, struct row_task task, struct unit_span span,
                               index_t unit)
{
    return locate(s, task.row, span, unit, ROW_RANK, RANK - 1, ALONG_WIDTH);
}

#undef WIDTH
