/* Stream compaction: copies the points that a mask keeps, in order (steps/compact.c).
 *
 * Each work-group takes one part of the points. `mark_parts` notes which are kept, in a bit each,
 * and counts them. `compact` then knows where each part's output starts without waiting for
 * another work-group, and need not evaluate the mask again.
 *
 * Requires from "generated.h":
 *   GROUP           the items of a work-group
 *   VECTOR_WIDTH    the points of a vector; 1 for no vectors
 *   BATCH           the units that an item takes at once
 *   SCRATCH_WORDS   the ulongs of local memory that hold the items' batches of any one output
 *   EACH_OUTPUT     EACH_OUTPUT(DO, rest) is DO(type, function, slot, rest) for each output, where
 *                   `rest` is the other arguments of MOVE_OUTPUT in move_output.cl
 * It also requires these, with the prefix scalar_ and, if there are vectors, vector_:
 *   mark            an unsigned type with a bit for each point of a batch
 *   keeps(s, p)     the mask at a unit, as 0 or 1 for each point
 *   each output's function(s, p), which gives its values at a unit */
#include "generated.h"

#include "common/capped.cl"
#include "compact/counts.cl"

#if !defined(GROUP) || !defined(VECTOR_WIDTH) || !defined(BATCH)
#error "define GROUP, VECTOR_WIDTH and BATCH first"
#endif
#if !defined(SCRATCH_WORDS) || !defined(EACH_OUTPUT)
#error "define SCRATCH_WORDS and EACH_OUTPUT first"
#endif

#define WIDTH 1
#include "compact/span.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "compact/span.cl"
#endif

KERNEL(GROUP)
mark_parts(STEP_PARAMS(args), struct unit_spans spans, global ulong *counts,
           global uchar *vector_marks, global uchar *scalar_marks)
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
compact(STEP_PARAMS(args), struct unit_spans spans, global const ulong *counts,
        global uchar *vector_marks, global uchar *scalar_marks)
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
