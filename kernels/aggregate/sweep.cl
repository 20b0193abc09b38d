/* Adds one work-group's part of a span to its table. An item loads a whole batch of units before it
 * updates anything, since no load can move past an atomic.
 *
 * Template parameters: WIDTH, the points of a unit. Requires SIZED(position)(s, p), which evaluates
 * a unit's positions, and SIZED(value_n)(s, p), which evaluates its values for output n. */
#include "aggregate/outputs.cl"
#include "aggregate/table.cl"
#include "generated.h"

#ifndef WIDTH
#error "define WIDTH first"
#endif

INLINE void SIZED(sweep)(const step_t *s, struct unit_span span, int part,
                         struct aggregate_table table)
{
    enum {
        UNITS = WIDTH == VECTOR_WIDTH ? BATCH : 1
    };
    const struct unit_range run = share_of(span, part);
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * UNITS) {
        VEC(POSITION) positions[UNITS];
        EACH_OUTPUT(DECLARE_BATCH, ARGS2(batch, UNITS))
        UNROLLED
        for (int i = 0; i < UNITS; i++) {
            const index_t unit = first + i * GROUP;
            const point p = locate(s, ORIGIN, span, min(unit, run.end - 1), 0, RANK - 1, WIDTH);
            positions[i] = PASTE(convert_, VEC(POSITION))(SIZED(position)(s, p));
            positions[i] |= -(POSITION)(unit >= run.end);
            EACH_OUTPUT(LOAD_UNIT, ARGS4(batch, i, s, p))
        }
        UNROLLED
        for (int i = 0; i < UNITS; i++)
            FOR_EACH (lane, WIDTH)
                if (table_takes(table, LANE(POSITION, positions[i], lane)))
                    table_add(s, table, LANE(POSITION, positions[i], lane),
                              (values_t){EACH_OUTPUT(LANE_VALUE, ARGS3(batch, i, lane))});
    }
}

#undef WIDTH
