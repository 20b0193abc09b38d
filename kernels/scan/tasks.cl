/* What a lane group does in the kernels `sum_parts` and `scan` of scan.cl.
 *
 * Template parameters: WIDTH, the rows of a task. Requires rows/parts.cl for the same WIDTH, and
 * span.cl. */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

INLINE void ROW(sum_parts)(const step_t *s, struct row_task task, struct unit_spans along,
                           global ROW(accumulators) *partials)
{
    ROW(save_part)(task, ROW(reduce_one_part)(s, task, along, 0, ROW(accumulators_nothing)()),
                   partials);
}

INLINE void ROW(scan)(const step_t *s, struct row_task task, struct unit_spans along,
                      global ROW(accumulators) *partials)
{
    ROW(accumulators) carry = ROW(join_parts)(task, task.part, partials);
#if VECTORS_ALONG
    carry = vector_scan_span(s, task, along.vector, carry);
#endif
    ROW(scan_span)(s, task, along.scalar, carry);
}

#undef WIDTH
