/* Adds one work-group's part of a span to its table. An item loads a whole batch of units before it
 * updates anything, since no load can move past an atomic. */
INLINE void SIZED(sweep)(const step_t *s, struct unit_span span, int part, struct table table)
{
#define DECLARE_BATCH(number, type, slot, bytes) VEC(type) batch##number[UNITS];
#define LOAD(number, type, slot, bytes) batch##number[i] = SIZED(value##number)(s, p);
#define PICK(number, type, slot, bytes) TAKEN##number(LANE(type, batch##number[i], lane)),
    enum {
        UNITS = WIDTH == VECTOR_WIDTH ? BATCH : 1
    };
    const struct unit_range run = share_of(span, part);
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * UNITS) {
        VEC(POSITION) positions[UNITS];
        EACH_OUTPUT(DECLARE_BATCH)
        UNROLLED
        for (int i = 0; i < UNITS; i++) {
            const index_t unit = first + i * GROUP;
            const point p = locate(s, ORIGIN, span, min(unit, run.end - 1), 0, RANK - 1, WIDTH);
            positions[i] = PASTE(convert_, VEC(POSITION))(SIZED(position)(s, p));
            positions[i] |= -(POSITION)(unit >= run.end);
            EACH_OUTPUT(LOAD)
        }
        UNROLLED
        for (int i = 0; i < UNITS; i++)
            FOR_EACH (lane, WIDTH)
                if (table_takes(table, LANE(POSITION, positions[i], lane)))
                    table_add(s, table, LANE(POSITION, positions[i], lane),
                              (values_t){EACH_OUTPUT(PICK)});
    }
}

#undef DECLARE_BATCH
#undef LOAD
#undef PICK
