/* The sums of one unit of a scan. It is read twice, for its total and for its running sums, so that
 * no width needs an array. */
#ifndef GENERAL_ROW_UNITS_CL
#define GENERAL_ROW_UNITS_CL

#include "general/row_order.cl"

/* Some neighbouring points of a row: a unit, or none for a lane that has no unit. */
struct points {
    long first, end;
};

INLINE struct points points_of(const struct row *row, struct unit_span span, int width, long unit,
                               bool wanted)
{
    const long first = unit_position(row, span, width, unit);
    return (struct points){first, wanted ? first + width : first};
}

INLINE state sum_points(const struct row *row, struct points points)
{
    state total = NOTHING;
    for (long position = points.first; position < points.end; position++)
        total = JOIN(total, term_at(row, position));
    return total;
}

/* The three sums of what precedes the points are added from the nearest to the farthest. */
INLINE void store_sums(const struct row *row, struct points points, state near, state in_tile,
                       state carry)
{
    state running = NOTHING;
    for (long position = points.first; position < points.end; position++) {
        running = JOIN(running, term_at(row, position));
        store_result(row, element_of(row, row->shape->layout.length, position),
                     JOIN(carry, JOIN(in_tile, JOIN(near, running))).value0);
    }
}

#endif
