/* What reductions and scans share.
 *
 * Vectors run along a row, or with ACROSS over neighbouring rows, whichever way the memory does.
 * The generator supplies, for each width, a `state` that holds every accumulator, and:
 *  - state_nothing, the state of no points;
 *  - state_lift, the state of one unit in one pass;
 *  - state_join, which combines two;
 *  - state_append, a cheaper join for the few points of a batch, taken in their order;
 *  - state_keep, which takes over the accumulators of one pass;
 *  - state_absorb, which joins to a running total and compensates its float sums.
 * Joins form trees and only a compensated total is long, so sums are as accurate as pairwise. */

#define EACH_IN_BATCH FOR_EACH (i, BATCH)

/* ROW names what holds a row's results: a vector of rows, or one. */
#if ACROSS
#define ROW(name) SIZED(name)
#define ALONG_WIDTH 1
#else
#define ROW(name) narrow_##name
#define ALONG_WIDTH WIDTH
#endif
#define WIDE_ALONG (WIDE > 1 && !ACROSS)
#define WIDE_ROWS (WIDE > 1 && ACROSS)

/* A crew's work: one part of one row, or of a vector of rows. */
struct task {
    struct crew crew;
    point row;
    index_t part, parts;
    long partial, partials_per_part; /* where the row's state goes, among those of each part */
    bool live; /* a crew past the last row only keeps the others company at their barriers */
};

/* Whichever of lanes and rows runs along memory gets the neighbouring items. */
INLINE struct crew crew_of(int lanes_log2, local void *board)
{
    const int lanes = SERIAL ? 1 : 1 << lanes_log2;
    const int crews = SERIAL ? 1 : GROUP >> lanes_log2;
    if (ACROSS)
        return (struct crew){ITEM >> (GROUP_LOG2 - lanes_log2), lanes, crews, board};
    return (struct crew){ITEM & (lanes - 1), lanes, 1, board};
}

INLINE int crew_number(int lanes_log2)
{
    return ACROSS ? ITEM & ((GROUP >> lanes_log2) - 1) : ITEM >> lanes_log2;
}

INLINE index_t position_in_row(const step_t *s, point p)
{
    index_t position = 0;
#pragma unroll
    for (int axis = ROW_RANK; axis < RANK; axis++)
        position = position * DIM(axis) + p.at[axis];
    return position;
}

/* Whether a is the better of two, where NaN is best; and whether neither is. */
#define BEATS(a, compare, b) (!((b)compare## = (a)) & ((b) == (b)))
#define TIES(a, b) (((a) == (b)) | (((a) != (a)) & ((b) != (b))))
