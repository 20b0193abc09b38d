/* A lane group is some items of a work-group, its lanes, that combine their values: those that
 * reduce one row, for example. It corresponds to a logical warp in CUB, but may be as large as the
 * work-group, and its items need not be neighbours. */
#ifndef COMMON_LANE_GROUP_CL
#define COMMON_LANE_GROUP_CL

struct lane_group {
    int lane;            /* this item's number in the lane group */
    int lanes;           /* a power of two */
    int spacing;         /* the difference in ITEM from one lane to the next; a power of two */
    local void *scratch; /* has room for one exchanged value for each item of the work-group */
};

/* A subgroup is a lane group of neighbouring items, as large as a warp if a work-group of `items`
 * allows. It needs no support from the device. */
#define SUBGROUP_SIZE(items) ((items) < 32 ? (items) : 32)

#endif
