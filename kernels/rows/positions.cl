/* What the generated code of argmin and argmax calls.
 *
 * Requires ROW_RANK, as in rows.cl. */
#ifndef ROWS_POSITIONS_CL
#define ROWS_POSITIONS_CL

#include "common/points.cl"

#ifndef ROW_RANK
#error "define ROW_RANK first"
#endif

/* The number of a point among those of its row, in row-major order. */
INLINE index_t position_in_row(const step_t *s, point p)
{
    index_t position = 0;
#pragma unroll
    for (int axis = ROW_RANK; axis < RANK; axis++)
        position = position * DIM(s, axis) + p.at[axis];
    return position;
}

/* Whether a is strictly better than b, where `compare` is < or > and NaN is best of all. */
#define BEATS(a, compare, b) (!((b)compare## = (a)) & ((b) == (b)))
/* Whether neither is better. */
#define TIES(a, b) (((a) == (b)) | (((a) != (a)) & ((b) != (b))))

#endif
