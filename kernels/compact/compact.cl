/* Each work-group takes one part of the points. `mark_parts` notes which are kept, in a bit each,
 * and counts them. `compact` then knows where each part's output starts without waiting for
 * another, and need not evaluate the mask again. */

#define MARKS_PARAMS global uchar *wide_marks, global uchar *narrow_marks

KERNEL(GROUP) mark_parts(STEP_PARAMS, struct spans spans, global ulong *counts, MARKS_PARAMS)
{
    BIND_STEP;
    local ulong board[GROUP];
    index_t count = narrow_mark_span(s, spans.narrow, narrow_marks);
#if WIDE > 1
    count += wide_mark_span(s, spans.wide, wide_marks);
#endif
    const ulong total = ulong_join_lanes(count, (struct crew){ITEM, GROUP, 1, board});
    if (ITEM == 0)
        counts[get_group_id(0)] = total;
}

CAPPED_KERNEL(GROUP)
compact(STEP_PARAMS, struct spans spans, global const ulong *counts, MARKS_PARAMS)
{
    BIND_STEP;
    local ulong board[BOARD_WORDS];
    ulong before = 0;
    for (int part = ITEM; part < get_group_id(0); part += GROUP)
        before += counts[part];
    index_t done = ulong_join_lanes(before, (struct crew){ITEM, GROUP, 1, board});
#if WIDE > 1
    done = wide_move_span(s, spans.wide, wide_marks, done, board);
#endif
    narrow_move_span(s, spans.narrow, narrow_marks, done, board);
}
