/* The tasks of a scan. Where rows are cut into parts, `sum_parts` runs first. That reads the input
 * twice, but no work-group waits for another, and float sums come out the same every time.
 * scan_once.cl reads it once, on devices where work-groups may wait. */

INLINE void ROW(sum_parts)(const step_t *s, struct task task, struct unit_spans along,
                           global ROW(accumulators) *partials)
{
    ROW(save_part)(task, ROW(reduce_one_part)(s, task, along, 0, ROW(accumulators_nothing)()),
                   partials);
}

INLINE void ROW(scan)(const step_t *s, struct task task, struct unit_spans along,
                      global ROW(accumulators) *partials)
{
    ROW(accumulators) carry = ROW(join_parts)(task, task.part, partials);
#if VECTORS_ALONG
    carry = vector_scan_span(s, task, along.vector, carry);
#endif
    ROW(scan_span)(s, task, along.scalar, carry);
}
