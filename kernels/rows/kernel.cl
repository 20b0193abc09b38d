/* The kernel named T, which deals rows to lane groups and has each do scalar_T or vector_T. SCRATCH
 * is the largest type that they exchange. */

#define DO_TASKS(function, span, share, width, partials)                                      \
    const struct unit_range run = share_of(span, share);                                      \
    for (index_t first = run.begin; first < run.end; first += GROUP >> lanes_log2) {          \
        const index_t unit = first + lane_group_number(lanes_log2);                           \
        task.live = unit < run.end;                                                           \
        task.partial = task.live ? unit : first;                                              \
        task.partials_per_part = span.count;                                                  \
        task.row = locate(s, ORIGIN, span, task.live ? unit : first, 0, ROW_RANK - 1, width); \
        function(s, task, shape.along, partials);                                             \
    }

KERNEL(GROUP)
T(STEP_PARAMS(args), struct row_shape shape, global void *vector_partials,
  global void *scalar_partials)
{
    BIND_STEP(s, args);
    local uchar scratch[GROUP * sizeof(SCRATCH)] __attribute__((aligned(__alignof__(SCRATCH))));
#ifdef LANES_LOG2
    const int lanes_log2 = LANES_LOG2;
#else
    const int lanes_log2 = shape.lanes_log2;
#endif
    struct task task = {lane_group_of(lanes_log2, scratch), .part = get_group_id(0),
                        .parts = shape.parts};
    const index_t share = divide(&task.part, shape.row_shares);
#if VECTORS_ACROSS
    if (share < shape.rows.vector.shares) {
        DO_TASKS(PASTE(vector_, T), shape.rows.vector, share, VECTOR_WIDTH, vector_partials)
        return;
    }
#endif
    DO_TASKS(PASTE(scalar_, T), shape.rows.scalar, share - shape.rows.vector.shares, 1,
             scalar_partials)
}

#undef DO_TASKS
