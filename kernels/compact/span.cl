/* Marks or moves the kept points of one work-group's part of a span, in turns of a batch for each
 * item. An item's SIZED(mark) has a bit for each point of its batch. EACH_OUTPUT(DO) gives
 * DO(type, function, slot) for each output. */

/* A unit past the end reads the last one. */
INLINE point SIZED(unit_point)(const step_t *s, struct unit_span span, index_t unit, index_t end)
{
    return locate(s, ORIGIN, span, min(unit, end - 1), 0, RANK - 1, WIDTH);
}

/* This item's mark for the first turn of the part. Those of later turns follow, GROUP apart. */
INLINE global SIZED(mark) * SIZED(first_mark)(struct unit_span span, global uchar *marks)
{
    const long turns = (span.share + GROUP * BATCH - 1) / (GROUP * BATCH);
    return (global SIZED(mark) *)marks + get_group_id(0) * turns * GROUP + ITEM;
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

/* Takes two turns at once, as a mask's loads are small. */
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

/* Packs one output's values in local memory, from where they leave as one contiguous run. A lone
 * item may write a value that is not kept, to be overwritten, which is faster than a branch. */
#define MOVE_OUTPUT(type, function, slot)                        \
    {                                                            \
        local type *packed = (local type *)scratch;              \
        VEC(type) values[BATCH];                                 \
        FOR_EACH (i, BATCH)                                      \
            values[i] = SIZED(function)(s, points[i]);           \
        FOR_EACH (i, BATCH) {                                    \
            int place = places[i];                               \
            FOR_EACH (lane, WIDTH) {                             \
                if (SERIAL || flags[i] >> lane & 1)              \
                    packed[place] = LANE(type, values[i], lane); \
                place += flags[i] >> lane & 1;                   \
            }                                                    \
        }                                                        \
        BARRIER();                                               \
        FEW_AT_ONCE                                              \
        for (int place = ITEM; place < kept; place += GROUP)     \
            s->slot[done + place] = packed[place];               \
        BARRIER();                                               \
    }

/* `done` points were kept before the part, and the result up to its end. Marks are read a turn
 * ahead, so that a turn waits for memory only once. */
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
        EACH_OUTPUT(MOVE_OUTPUT)
        done += kept;
    }
    return done;
}

#undef MOVE_OUTPUT
