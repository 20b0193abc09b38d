/* What reductions and scans share.
 *
 * Vectors run along a row, or with ACROSS over neighbouring rows, whichever way the memory does.
 * The generator supplies, for each width, a `state` that holds every accumulator, and:
 *  - accumulators_nothing, the state of no points;
 *  - accumulators_lift, the state of one unit in one pass;
 *  - accumulators_join, which combines two;
 *  - accumulators_append, a cheaper join for the few points of a batch, taken in their order;
 *  - accumulators_keep, which takes over the accumulators of one pass;
 *  - accumulators_absorb, which joins to a running total and compensates its float sums.
 * Joins form trees and only a compensated total is long, so sums are as accurate as pairwise. */

/* ROW names what holds a row's results: a vector of rows, or one. */
#if ACROSS
#define ROW(name) SIZED(name)
#define ALONG_WIDTH 1
#else
#define ROW(name) scalar_##name
#define ALONG_WIDTH WIDTH
#endif
#define VECTORS_ALONG (VECTOR_WIDTH > 1 && !ACROSS)
#define VECTORS_ACROSS (VECTOR_WIDTH > 1 && ACROSS)

/* A lane group's work: one part of one row, or of a vector of rows. */
struct task {
    struct lane_group lane_group;
    point row;
    index_t part, parts;
    long partial, partials_per_part; /* where the row's state goes, among those of each part */
    bool live; /* a lane group past the last row only keeps the others company at their barriers */
};

/* Whichever of lanes and rows runs along memory gets the neighbouring items. */
INLINE struct lane_group lane_group_of(int lanes_log2, local void *scratch)
{
    const int lanes = SERIAL ? 1 : 1 << lanes_log2;
    const int lane_groups = SERIAL ? 1 : GROUP >> lanes_log2;
    if (ACROSS)
        return (struct lane_group){ITEM >> (GROUP_LOG2 - lanes_log2), lanes, lane_groups, scratch};
    return (struct lane_group){ITEM & (lanes - 1), lanes, 1, scratch};
}

INLINE int lane_group_number(int lanes_log2)
{
    return ACROSS ? ITEM & ((GROUP >> lanes_log2) - 1) : ITEM >> lanes_log2;
}

INLINE index_t position_in_row(const step_t *s, point p)
{
    index_t position = 0;
#pragma unroll
    for (int axis = ROW_RANK; axis < RANK; axis++)
        position = position * DIM(s, axis) + p.at[axis];
    return position;
}

/* Whether a is the better of two, where NaN is best; and whether neither is. */
#define BEATS(a, compare, b) (!((b)compare## = (a)) & ((b) == (b)))
#define TIES(a, b) (((a) == (b)) | (((a) != (a)) & ((b) != (b))))
