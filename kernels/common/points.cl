/* Points of a step's iteration space, and how a kernel finds one from its number. A unit is what
 * an item handles at once: one point, or a vector of neighbouring points.
 *
 * "generated.h" includes this file, after it has defined what step.cl lists. */
#ifndef COMMON_POINTS_CL
#define COMMON_POINTS_CL

#include "common/preamble.cl"
#include "common/shapes.h"
#include "common/step.cl"

typedef struct {
    index_t at[RANK];
} point;

#define ORIGIN ((point){{0}})

/* Divides *number, which is not negative, and gives the remainder. */
INLINE index_t divide(index_t *number, struct divisor by)
{
    const uindex_t whole = *number;
    *number = (mul_hi(whole, (uindex_t)by.magic) + whole) >> (int)by.shift;
    return whole - *number * (index_t)by.value;
}

/* Sets the axes of p from `first` up to `end`, but for `skipped`, to the coordinates that have this
 * `number` in row-major order. */
INLINE point unravel(const step_t *s, point p, index_t number, int first, int end, int skipped)
{
    const int outermost = first == skipped ? first + 1 : first;
#pragma unroll
    for (int axis = RANK - 1; axis >= 0; axis--)
        if (axis >= first && axis < end && axis != skipped)
            p.at[axis] = axis == outermost ? number : divide(&number, s->sizes->dim[axis]);
    return p;
}

/* Sets the axes from `first` to `last` to where a span's unit, of `width` points, starts. */
INLINE point locate(const step_t *s, point p, struct unit_span span, index_t unit, int first,
                    int last, int width)
{
    const index_t in_line = first == last ? unit : divide(&unit, span.per_line);
    p.at[last] = (index_t)span.start + in_line * width;
    return unravel(s, p, unit, first, last, -1);
}

/* Gives *p, and moves it on to the next point in row-major order. */
INLINE point take_point(const step_t *s, point *p)
{
    const point taken = *p;
    bool carry = true;
#pragma unroll
    for (int axis = RANK - 1; axis >= 0; axis--) {
        p->at[axis] += carry;
        carry = axis > 0 && p->at[axis] == DIM(s, axis);
        p->at[axis] = carry ? 0 : p->at[axis];
    }
    return taken;
}

struct unit_range {
    index_t begin, end;
};

/* The units in share `number` of a span. The range is empty if the span has no such share. */
INLINE struct unit_range share_of(struct unit_span span, index_t number)
{
    const long begin = (number - span.first_share) * span.share;
    return (struct unit_range){clamp(begin, 0L, span.count),
                               clamp(begin + span.share, 0L, span.count)};
}

#endif
