/* Reduces values by position, for several outputs in one pass over the points: the core of a
 * group-by. `start` fills the outputs with their identities. Then each work-group reduces one part
 * of the points into a private table in local memory (table.cl), and flushes that to the outputs
 * with atomics. steps/aggregate.c launches `aggregate_few` where a few such tables cover all the
 * positions, and else `aggregate_many`, whose table is only a cache.
 *
 * Requires from "generated.h", besides what update.cl and sweep.cl list:
 *   GROUP          the items of a work-group
 *   VECTOR_WIDTH   the points of a vector
 *   BATCH          the units of that width that an item loads at once
 *   POSITION       the type of a position: int wherever that will do, since with long a GPU's
 *                  integer units barely keep up with its memory
 *   CELL_BYTES     the size of one value of every output
 *   EACH_OUTPUT(DO, arguments)   expands to DO(n, arguments) for the number n of each output
 * and for each output, with its number in place of n:
 *   VALUE_n          its type
 *   OUTPUT_n         the field of step_t that is its array
 *   OFFSET_n         the size of one value of every output before it
 *   IDENTITY_n       what an element holds before its first value
 *   CANONICAL_n(v)   a value as it is reduced: v, except that an f64 sum takes -0.0 as 0.0
 *   join_n(a, b)     reduces two values */
#include "aggregate/shape.h"
#include "generated.h"

#if !defined(GROUP) || !defined(VECTOR_WIDTH) || !defined(BATCH)
#error "define GROUP, VECTOR_WIDTH and BATCH first"
#endif
#if !defined(POSITION) || !defined(CELL_BYTES) || !defined(EACH_OUTPUT)
#error "define POSITION, CELL_BYTES and EACH_OUTPUT first"
#endif
#if !defined(VALUE_0) || !defined(OUTPUT_0) || !defined(OFFSET_0)
#error "define VALUE_n, OUTPUT_n and OFFSET_n first"
#endif
#if !defined(IDENTITY_0) || !defined(CANONICAL_0)
#error "define IDENTITY_n and CANONICAL_n first"
#endif

#include "aggregate/outputs.cl"
#include "aggregate/table.cl"

#define WIDTH 1
#include "aggregate/sweep.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "aggregate/sweep.cl"
#endif

#define CLEAR_OUTPUT(n, s, position) (s)->OUTPUT_##n[position] = IDENTITY_##n;

KERNEL(GROUP) start(STEP_PARAMS(args), struct unit_span positions)
{
    BIND_STEP(s, args);
    const long first = get_group_id(0) * positions.share;
    const long end = min(first + positions.share, positions.count);
    for (long position = first + ITEM; position < end; position += GROUP) {
        EACH_OUTPUT(CLEAR_OUTPUT, ARGS2(s, position))
    }
}

INLINE void aggregate_part(const step_t *s, struct unit_spans spans, struct table_shape shape,
                           local ulong *memory, bool is_cache)
{
    /* Work-groups that read one part are neighbours, so that all but the first find it cached. */
    const int windows = is_cache ? 1 : shape.windows;
    const int part = (int)get_group_id(0) / windows, window = (int)get_group_id(0) % windows;
    const struct aggregate_table table = {(local char *)memory, window * shape.entries,
                                          shape.entries,        shape.copies_log2,
                                          shape.cells,          is_cache};
    table_clear(table);
#if VECTOR_WIDTH > 1
    vector_sweep(s, spans.vector, part, table);
#endif
    scalar_sweep(s, spans.scalar, part, table);
    table_flush(s, table);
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
