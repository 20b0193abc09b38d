/* Counts or moves the kept points of one work-group's part of a span. EACH_OUTPUT(DO) gives
 * DO(type, function, slot) for each output. */

/* Which points of a unit are kept. A unit past the end reads the last one, and keeps none. */
INLINE VEC(uchar) SIZED(flags)(const step_t *s, struct span span, index_t unit, index_t end,
                               point *p)
{
    *p = locate(s, ORIGIN, span, min(unit, end - 1), 0, RANK - 1, WIDTH);
    return SIZED(keeps)(s, *p) & (uchar)(unit < end);
}

INLINE int SIZED(count_flags)(VEC(uchar) flags)
{
    int count = 0;
    EACH_LANE (WIDTH)
        count += LANE(uchar, flags);
    return count;
}

INLINE index_t SIZED(count_span)(const step_t *s, struct span span)
{
    const struct run run = share_of(span, get_group_id(0));
    index_t count = 0;
    point p;
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH)
        EACH_IN_BATCH
            count += SIZED(count_flags)(SIZED(flags)(s, span, first + i * GROUP, run.end, &p));
    return count;
}

/* Packs one output's values in local memory, from where they leave as one contiguous run. A lone
 * item may write a value that is not kept, to be overwritten, which is faster than a branch. */
#define MOVE_OUTPUT(type, function, slot)                    \
    {                                                        \
        local type *packed = (local type *)crew.board;       \
        VEC(type) values[BATCH];                             \
        EACH_IN_BATCH                                        \
            values[i] = SIZED(function)(s, points[i]);       \
        EACH_IN_BATCH {                                      \
            int place = places[i];                           \
            EACH_LANE (WIDTH) {                              \
                if (SERIAL || LANE(uchar, flags[i]))         \
                    packed[place] = LANE(type, values[i]);   \
                place += LANE(uchar, flags[i]);              \
            }                                                \
        }                                                    \
        BARRIER();                                           \
        for (int place = ITEM; place < kept; place += GROUP) \
            s->slot[done + place] = packed[place];           \
        BARRIER();                                           \
    }

/* `done` points were kept before the part, and the result up to its end. */
INLINE index_t SIZED(move_span)(const step_t *s, struct span span, index_t done, struct crew crew)
{
    const struct run run = share_of(span, get_group_id(0));
    for (index_t first = run.begin; first < run.end; first += GROUP * BATCH) {
        point points[BATCH];
        VEC(uchar) flags[BATCH];
        ulong counts = 0;
        EACH_IN_BATCH {
            flags[i] = SIZED(flags)(s, span, first + i * GROUP + ITEM, run.end, &points[i]);
            counts |= (ulong)SIZED(count_flags)(flags[i]) << COUNT_BITS * i;
        }
        const ulong before = ulong_scan_lanes(0, &counts, crew);

        int places[BATCH], kept = 0;
        EACH_IN_BATCH {
            places[i] = kept + COUNT_OF(before, i);
            kept += COUNT_OF(counts, i);
        }
        EACH_OUTPUT(MOVE_OUTPUT)
        done += kept;
    }
    return done;
}

#undef MOVE_OUTPUT
