/* `start` gives the outputs their identities. Then each work-group reduces one part of the points
 * into a table of its own, and that into the outputs. */

KERNEL(GROUP) start(STEP_PARAMS(args), struct unit_span positions)
{
#define START(number, type, slot, bytes) s->slot[position] = NOTHING##number;
    BIND_STEP(s, args);
    const long first = get_group_id(0) * positions.share;
    const long end = min(first + positions.share, positions.count);
    for (long position = first + ITEM; position < end; position += GROUP) {
        EACH_OUTPUT(START)
    }
}

INLINE void aggregate_part(const step_t *s, struct unit_spans spans, struct table_shape shape,
                           local ulong *memory, bool tagged)
{
    /* Work-groups that read one part are neighbours, so that all but the first find it cached. */
    const int windows = tagged ? 1 : shape.windows;
    const int part = (int)get_group_id(0) / windows, window = (int)get_group_id(0) % windows;
    const struct table table = {(local char *)memory, window * shape.entries,
                                shape.entries,        shape.copies_log2,
                                shape.cells,          tagged};
    table_clear(table);
#if VECTOR_WIDTH > 1
    vector_sweep(s, spans.vector, part, table);
#endif
    scalar_sweep(s, spans.scalar, part, table);
    table_empty(s, table);
}

KERNEL(GROUP)
aggregate_few(STEP_PARAMS(args), struct unit_spans spans, struct table_shape shape,
              local ulong *memory)
{
    BIND_STEP(s, args);
    aggregate_part(s, spans, shape, memory, false);
}

KERNEL(GROUP)
aggregate_many(STEP_PARAMS(args), struct unit_spans spans, struct table_shape shape,
               local ulong *memory)
{
    BIND_STEP(s, args);
    aggregate_part(s, spans, shape, memory, true);
}
