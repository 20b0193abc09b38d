/* What reductions and scans share.
 *
 * A step's first ROW_RANK axes number its rows, and the others run along a row. A lane group
 * (common/lane_group.cl) works on one row at a time. Where rows are few and long, each is cut into
 * parts, which go to different work-groups. Vectors follow the memory: they run along a row, or
 * across neighbouring rows.
 *
 * Requires from "generated.h":
 *   GROUP          the items of a work-group, and GROUP_LOG2 its logarithm
 *   ROW_RANK       the axes that number the rows
 *   VECTOR_WIDTH   the points of a vector; 1 for no vectors
 *   ACROSS         whether vectors run across rows
 *   BATCH          the units that a lane loads before it uses the first
 * It also requires these, with the prefix scalar_ and, if there are vectors, vector_:
 *   accumulators          a struct with every accumulator of the step; a value of it is a "state"
 *   accumulators_nothing  the state of no points
 *   accumulators_lift     the state of one unit in one pass
 *   accumulators_join     combines two states
 *   accumulators_append   a cheaper join for the few points of a batch, taken in their order
 *   accumulators_keep     copies the accumulators of one pass from one state to another
 *   accumulators_absorb   joins a state to a running total, with compensated float sums
 *   accumulators_lane     one lane of a vector's state (vector_ only)
 *
 * Joins form trees, and the only long chain of additions is compensated, so float sums are as
 * accurate as pairwise summation. */
#ifndef ROWS_ROWS_CL
#define ROWS_ROWS_CL

#include "generated.h"

#include "common/lane_group.cl"

#if !defined(GROUP) || !defined(GROUP_LOG2) || !defined(ROW_RANK)
#error "define GROUP, GROUP_LOG2 and ROW_RANK first"
#endif
#if !defined(VECTOR_WIDTH) || !defined(ACROSS) || !defined(BATCH)
#error "define VECTOR_WIDTH, ACROSS and BATCH first"
#endif

#define VECTORS_ALONG (VECTOR_WIDTH > 1 && !ACROSS)
#define VECTORS_ACROSS (VECTOR_WIDTH > 1 && ACROSS)

/* For a template with the parameter WIDTH. SIZED(name) is for a unit, and ROW(name) for what the
 * unit reduces to: a vector of rows if it lies across them, and else one row. ALONG_WIDTH is how
 * many points of one row the unit has. */
#if ACROSS
#define ROW(name) SIZED(name)
#define ALONG_WIDTH 1
#else
#define ROW(name) scalar_##name
#define ALONG_WIDTH WIDTH
#endif

/* SIZED and ROW outside a template, for units of VECTOR_WIDTH. */
#define WIDEST(name) PASTE(PASTE(PREFIX_OF_WIDTH_, VECTOR_WIDTH), _##name)
#if VECTORS_ACROSS
#define WIDEST_ROW(name) vector_##name
#else
#define WIDEST_ROW(name) scalar_##name
#endif

/* A lane group's work: one part of one row, or of a vector of rows. */
struct row_task {
    struct lane_group lane_group;
    point row;
    index_t part, parts;
    long partial, partials_per_part; /* the row's index among the states saved for each part */
    bool live; /* false past the last row, where a lane group must still reach every barrier */
};

/* This item's lane group. Neighbouring items read neighbouring memory: they are lanes of one row,
 * or with ACROSS the same lane of neighbouring rows. */
INLINE struct lane_group lane_group_of(int lanes_log2, local void *scratch)
{
    const int lanes = SERIAL ? 1 : 1 << lanes_log2;
    const int lane_groups = SERIAL ? 1 : GROUP >> lanes_log2;
    if (ACROSS)
        return (struct lane_group){ITEM >> (GROUP_LOG2 - lanes_log2), lanes, lane_groups, scratch};
    return (struct lane_group){ITEM & (lanes - 1), lanes, 1, scratch};
}

/* The number of this item's lane group in the work-group. */
INLINE int lane_group_number(int lanes_log2)
{
    return ACROSS ? ITEM & ((GROUP >> lanes_log2) - 1) : ITEM >> lanes_log2;
}

#define WIDTH 1
#include "rows/unit_start.cl"
#if VECTOR_WIDTH > 1
#define WIDTH VECTOR_WIDTH
#include "rows/unit_start.cl"
#endif

#endif
