/* The kernel named T, which deals rows to crews and has each do narrow_T or wide_T. BOARD is the
 * largest type that they exchange. */

#define DO_TASKS(function, span, share, width, partials)                                      \
    const struct run run = share_of(span, share);                                             \
    for (index_t first = run.begin; first < run.end; first += GROUP >> lanes_log2) {          \
        const index_t unit = first + crew_number(lanes_log2);                                 \
        task.live = unit < run.end;                                                           \
        task.partial = task.live ? unit : first;                                              \
        task.partials_per_part = span.count;                                                  \
        task.row = locate(s, ORIGIN, span, task.live ? unit : first, 0, ROW_RANK - 1, width); \
        function(s, task, shape.along, partials);                                             \
    }

KERNEL(GROUP)
T(STEP_PARAMS, struct row_shape shape, global void *wide_partials, global void *narrow_partials)
{
    BIND_STEP;
    local uchar board[GROUP * sizeof(BOARD)] __attribute__((aligned(__alignof__(BOARD))));
#ifdef LANES_LOG2
    const int lanes_log2 = LANES_LOG2;
#else
    const int lanes_log2 = shape.lanes_log2;
#endif
    struct task task = {crew_of(lanes_log2, board), .part = get_group_id(0), .parts = shape.parts};
    const index_t share = divide(&task.part, shape.row_shares);
#if WIDE_ROWS
    if (share < shape.rows.wide.shares) {
        DO_TASKS(PASTE(wide_, T), shape.rows.wide, share, WIDE, wide_partials)
        return;
    }
#endif
    DO_TASKS(PASTE(narrow_, T), shape.rows.narrow, share - shape.rows.wide.shares, 1,
             narrow_partials)
}

#undef DO_TASKS
