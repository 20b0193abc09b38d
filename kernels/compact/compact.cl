/* Each work-group takes one part of the points. `mark_parts` notes which are kept, in a bit each,
 * and counts them. `compact` then knows where each part's output starts without waiting for
 * another, and need not evaluate the mask again. */

#define MARKS_PARAMS global uchar *vector_marks, global uchar *scalar_marks

KERNEL(GROUP)
mark_parts(STEP_PARAMS(args), struct unit_spans spans, global ulong *counts, MARKS_PARAMS)
{
    BIND_STEP(s, args);
    local ulong scratch[GROUP];
    index_t count = scalar_mark_span(s, spans.scalar, scalar_marks);
#if VECTOR_WIDTH > 1
    count += vector_mark_span(s, spans.vector, vector_marks);
#endif
    const ulong total = ulong_join_lanes(count, (struct lane_group){ITEM, GROUP, 1, scratch});
    if (ITEM == 0)
        counts[get_group_id(0)] = total;
}

CAPPED_KERNEL(GROUP)
compact(STEP_PARAMS(args), struct unit_spans spans, global const ulong *counts, MARKS_PARAMS)
{
    BIND_STEP(s, args);
    local ulong scratch[SCRATCH_WORDS];
    ulong before = 0;
    for (int part = ITEM; part < get_group_id(0); part += GROUP)
        before += counts[part];
    index_t done = ulong_join_lanes(before, (struct lane_group){ITEM, GROUP, 1, scratch});
#if VECTOR_WIDTH > 1
    done = vector_move_span(s, spans.vector, vector_marks, done, scratch);
#endif
    scalar_move_span(s, spans.scalar, scalar_marks, done, scratch);
}
