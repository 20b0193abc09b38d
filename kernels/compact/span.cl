/* Marks or moves the kept points of one work-group's part of a span. In each iteration, every item
 * takes one batch.
 *
 * Template parameters: WIDTH, the points of a unit. Requires what compact.cl lists. */
#include "generated.h"

#include "compact/counts.cl"
#include "compact/move_output.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

/* The first point of a unit, or that of the last unit for one past the end. */
INLINE point SIZED(unit_point)(const step_t *s, struct unit_span span, index_t unit, index_t end)
{
    return locate(s, ORIGIN, span, min(unit, end - 1), 0, RANK - 1, WIDTH);
}

/* This item's mark for the first iteration of the part. Later ones follow, GROUP apart. */
INLINE global SIZED(mark) * SIZED(first_mark)(struct unit_span span, global uchar *marks)
{
    const long iterations = (span.share + GROUP * BATCH - 1) / (GROUP * BATCH);
    return (global SIZED(mark) *)marks + get_group_id(0) * iterations * GROUP + ITEM;
}

INLINE SIZED(mark)
    SIZED(mark_batch)(const step_t *s, struct unit_span span, index_t first, index_t end)
{
    SIZED(mark) mark = 0;
    FOR_EACH (i, BATCH) {
        const index_t unit = first + i * GROUP + ITEM;
        VEC(uchar) keeps = SIZED(keeps)(s, SIZED(unit_point)(s, span, unit, end));
        uint flags = 0;
        FOR_EACH (lane, WIDTH)
            flags |= (uint)LANE(uchar, keeps, lane) << lane;
        mark |= (SIZED(mark))(flags & -(uint)(unit < end)) << i * WIDTH;
    }
    return mark;
}

/* Gives how many points this item keeps. It takes two batches at once, as a mask's loads are
 * small. */
INLINE index_t SIZED(mark_span)(const step_t *s, struct unit_span span, global uchar *all_marks)
{
    const struct unit_range run = share_of(span, get_group_id(0));
    global SIZED(mark) *marks = SIZED(first_mark)(span, all_marks);
    index_t count = 0;
    for (index_t first = run.begin; first < run.end; first += 2 * GROUP * BATCH) {
        const index_t second = first + GROUP * BATCH;
        const SIZED(mark) one = SIZED(mark_batch)(s, span, first, run.end);
        const SIZED(mark) other = SIZED(mark_batch)(s, span, second, run.end);
        count += popcount(one) + popcount(other);
        marks[0] = one;
        if (second < run.end)
            marks[GROUP] = other;
        marks += 2 * GROUP;
    }
    return count;
}

/* Takes in `done` how many points were kept before the part, and gives the count up to its end.
 * Marks are read an iteration ahead, so that each iteration waits for memory only once. */
INLINE index_t SIZED(move_span)(const step_t *s, struct unit_span span, global uchar *all_marks,
                                index_t done, local ulong *scratch)
{
    const struct unit_range run = share_of(span, get_group_id(0));
    global const SIZED(mark) *marks = SIZED(first_mark)(span, all_marks);
    SIZED(mark) coming = run.begin < run.end ? *marks : 0;
    for (index_t first = run.begin; first < run.end; first += GROUP * BATCH) {
        const SIZED(mark) mark = coming;
        marks += GROUP;
        if (first + GROUP * BATCH < run.end)
            coming = *marks;

        point points[BATCH];
        uint flags[BATCH];
        ulong counts = 0;
        FOR_EACH (i, BATCH) {
            points[i] = SIZED(unit_point)(s, span, first + i * GROUP + ITEM, run.end);
            flags[i] = mark >> i * WIDTH & ((1 << WIDTH) - 1);
            counts |= (ulong)popcount(flags[i]) << COUNT_BITS * i;
        }
        const ulong before = ulong_scan_group(0, &counts, scratch);

        int places[BATCH], kept = 0;
        FOR_EACH (i, BATCH) {
            places[i] = kept + COUNT_OF(before, i);
            kept += COUNT_OF(counts, i);
        }
        EACH_OUTPUT(MOVE_OUTPUT, s, points, flags, places, kept, done, scratch)
        done += kept;
    }
    return done;
}

#undef WIDTH
