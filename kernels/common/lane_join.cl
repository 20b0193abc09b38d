/* Reduces and scans a value over the lanes of a lane group, by butterfly exchanges: warp
 * shuffles where there are any, and else through local memory. Every item of the work-group must
 * make the same calls. The order of the joins is fixed, so every lane ends with the same bits.
 *
 * Template parameters: T, a type that has a commutative function TYPED(join)(T, T). */
#include "common/lane_group.cl"
#include "common/preamble.cl"
#include "common/warp.cl"

#ifndef T
#error "define T first"
#endif

/* Gives the value of the item whose number differs from this one's in the bit `distance`. */
INLINE T TYPED(exchange)(T mine, int distance, local T *scratch)
{
#ifdef WARP
    if (distance < WARP) {
        union {
            T whole;
            uint words[(sizeof(T) + 3) / 4];
        } value = {.words = {0}};
        value.whole = mine;
        UNROLLED
        for (int i = 0; i < (sizeof(T) + 3) / 4; i++)
            value.words[i] = warp_exchange(value.words[i], distance);
        return value.whole;
    }
#endif
    scratch[ITEM] = mine;
    BARRIER();
    const T theirs = scratch[ITEM ^ distance];
    BARRIER();
    return theirs;
}

/* Joins the values of the items whose numbers differ only in a range of bits. */
INLINE T TYPED(join_between)(T total, int first_distance, int end_distance, local T *scratch)
{
    for (int distance = first_distance; distance < end_distance; distance *= 2)
        total = TYPED(join)(total, TYPED(exchange)(total, distance, scratch));
    return total;
}

/* Gives every lane the join of all their values. */
INLINE T TYPED(join_lanes)(T total, struct lane_group lane_group)
{
    local T *scratch = lane_group.scratch;
#ifdef WARP
    /* Each warp stores its total and then joins all the totals, which takes only two barriers. */
    if (lane_group.spacing == 1 && lane_group.lanes > WARP) {
        const int warps = lane_group.lanes / WARP;
        total = TYPED(join_between)(total, 1, WARP, scratch);
        if (ITEM % WARP == 0)
            scratch[ITEM / WARP] = total;
        BARRIER();
        total = scratch[(ITEM - lane_group.lane) / WARP + (ITEM & (warps - 1))];
        BARRIER();
        return TYPED(join_between)(total, 1, warps, scratch);
    }
#endif
    return TYPED(join_between)(total, lane_group.spacing, lane_group.spacing * lane_group.lanes,
                               scratch);
}

/* Makes *total that of all lanes, and joins those of the earlier lanes to `before`. */
INLINE T TYPED(scan_lanes)(T before, T *total, struct lane_group lane_group)
{
    for (int distance = lane_group.spacing; distance < lane_group.spacing * lane_group.lanes;
         distance *= 2) {
        const T theirs = TYPED(exchange)(*total, distance, (local T *)lane_group.scratch);
        if (ITEM & distance)
            before = TYPED(join)(before, theirs);
        *total = TYPED(join)(*total, theirs);
    }
    return before;
}

#undef T
