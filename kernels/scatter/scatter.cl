/* Reduces values into TARGET by UPDATE. Updates of one element take turns, so two things keep them
 * few: an item joins the values that it meets in a row for one position, and where the target is
 * small each work-group reduces into a table of its own first.
 *
 * On a CPU one item without atomics outruns many with them, so there `scatter` reduces alone. */

INLINE void deliver(const step_t *s, long position, VALUE value, bool to_table, local VALUE *table)
{
    if (position < 0)
        return;
    if (SERIAL && to_table)
        table[position] = join(table[position], value);
    else if (SERIAL)
        s->TARGET[position] = join(s->TARGET[position], value);
    else if (to_table)
        local_update(table + position, value);
    else
        UPDATE(s->TARGET + position, value);
}

INLINE void sweep(const step_t *s, struct unit_span span, bool to_table, local VALUE *table)
{
    const struct unit_range run = share_of(span, get_group_id(0));
    long held_position = -1;
    VALUE held = 0;
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH) {
        long positions[BATCH];
        VALUE values[BATCH];
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            const index_t unit = first + i * GROUP;
            const point p = locate(s, ORIGIN, span, min(unit, run.end - 1), 0, RANK - 1, 1);
            positions[i] = position_at(s, p) | -(long)(unit >= run.end);
            values[i] = value_at(s, p);
        }
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            if (positions[i] == held_position) {
                held = join(held, values[i]);
            } else if (positions[i] >= 0) {
                deliver(s, held_position, held, to_table, table);
                held_position = positions[i];
                held = values[i];
            }
        }
    }
    deliver(s, held_position, held, to_table, table);
}

KERNEL(GROUP) scatter(STEP_PARAMS(args), struct unit_span span)
{
    BIND_STEP(s, args);
    sweep(s, span, false, 0);
}

#ifdef NOTHING
KERNEL(GROUP)
scatter_by_table(STEP_PARAMS(args), struct unit_span span, int count, local VALUE *table)
{
    BIND_STEP(s, args);
    for (int i = ITEM; i < count; i += GROUP)
        table[i] = NOTHING;
    BARRIER();
    sweep(s, span, true, table);
    BARRIER();
    for (int i = ITEM; i < count; i += GROUP)
        if (table[i] != NOTHING)
            UPDATE(s->TARGET + i, table[i]);
}
#endif
