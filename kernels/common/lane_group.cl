/* The items of a work-group that work together, as on one row. */
struct crew {
    int lane, lanes;   /* this item, of a power of two */
    int spacing;       /* between the numbers of neighbouring lanes' items */
    local void *board; /* room for each item of the group to show what it exchanges */
};
