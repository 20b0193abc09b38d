/* An exclusive scan over a whole work-group: within each subgroup, and then over the subgroups'
 * totals. Each function joins the earlier items' *total to `before` and returns that, and makes
 * *total that of all the items. Where subgroups are warps it takes two barriers, whatever their
 * number.
 *
 * Template parameters: T, for which lane_join.cl has been included, and SCAN_ITEMS, the size of
 * the work-group. */
#include "common/lane_group.cl"
#include "common/preamble.cl"

#if !defined(T) || !defined(SCAN_ITEMS)
#error "define T and SCAN_ITEMS first"
#endif

INLINE T TYPED(scan_subgroup)(T before, T *total, local T *scratch)
{
    return TYPED(scan_lanes)(before, total,
                             (struct lane_group){ITEM % SUBGROUP_SIZE(SCAN_ITEMS),
                                                 SUBGROUP_SIZE(SCAN_ITEMS), 1, scratch});
}

/* The scan over subgroups. All items of a subgroup pass the same *total. */
INLINE T TYPED(scan_subgroups)(T before, T *total, local T *scratch)
{
    const int subgroup = ITEM / SUBGROUP_SIZE(SCAN_ITEMS);
    if (ITEM % SUBGROUP_SIZE(SCAN_ITEMS) == 0)
        scratch[subgroup] = *total;
    BARRIER();
    *total = scratch[0];
    UNROLLED
    for (int other = 1; other < SCAN_ITEMS / SUBGROUP_SIZE(SCAN_ITEMS); other++) {
        if (other == subgroup)
            before = TYPED(join)(before, *total);
        *total = TYPED(join)(*total, scratch[other]);
    }
    BARRIER();
    return before;
}

INLINE T TYPED(scan_group)(T before, T *total, local T *scratch)
{
    before = TYPED(scan_subgroup)(before, total, scratch);
    return TYPED(scan_subgroups)(before, total, scratch);
}

#undef T
#undef SCAN_ITEMS
