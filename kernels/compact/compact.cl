/* Each work-group takes one part of the points. With several parts `count_parts` runs first, so
 * that each knows where its output starts without waiting for another. */

KERNEL(GROUP) count_parts(STEP_PARAMS, struct spans spans, global ulong *counts)
{
    BIND_STEP;
    local ulong board[GROUP];
    index_t count = narrow_count_span(s, spans.narrow);
#if WIDE > 1
    count += wide_count_span(s, spans.wide);
#endif
    const ulong total = ulong_join_lanes(count, (struct crew){ITEM, GROUP, 1, board});
    if (ITEM == 0)
        counts[get_group_id(0)] = total;
}

KERNEL(GROUP) compact(STEP_PARAMS, struct spans spans, global const ulong *counts)
{
    BIND_STEP;
    local ulong board[BOARD_WORDS];
    const struct crew crew = {ITEM, GROUP, 1, board};
    ulong before = 0;
    for (int part = ITEM; part < get_group_id(0); part += GROUP)
        before += counts[part];
    index_t done = ulong_join_lanes(before, crew);
#if WIDE > 1
    done = wide_move_span(s, spans.wide, done, crew);
#endif
    narrow_move_span(s, spans.narrow, done, crew);
}
