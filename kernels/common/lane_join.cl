/* Combines a T, by TYPED(join), among the lanes of a crew. Every item of the work-group must make
 * the same calls. The order of the joins is fixed, and as each is commutative every lane ends with
 * the same bits. */

/* The value of the item whose number differs from this one's in the bit `distance`. */
INLINE T TYPED(exchange)(T mine, int distance, local T *board)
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
    board[ITEM] = mine;
    BARRIER();
    const T theirs = board[ITEM ^ distance];
    BARRIER();
    return theirs;
}

INLINE T TYPED(join_between)(T total, int first_distance, int end_distance, local T *board)
{
    for (int distance = first_distance; distance < end_distance; distance *= 2)
        total = TYPED(join)(total, TYPED(exchange)(total, distance, board));
    return total;
}

INLINE T TYPED(join_lanes)(T total, struct crew crew)
{
    local T *board = crew.board;
#ifdef WARP
    /* Each warp shows its total, and then joins all of them itself: two barriers for any number. */
    if (crew.spacing == 1 && crew.lanes > WARP) {
        const int warps = crew.lanes / WARP;
        total = TYPED(join_between)(total, 1, WARP, board);
        if (ITEM % WARP == 0)
            board[ITEM / WARP] = total;
        BARRIER();
        total = board[(ITEM - crew.lane) / WARP + (ITEM & (warps - 1))];
        BARRIER();
        return TYPED(join_between)(total, 1, warps, board);
    }
#endif
    return TYPED(join_between)(total, crew.spacing, crew.spacing * crew.lanes, board);
}

/* Makes *total that of all lanes, and joins those of the earlier lanes to `before`. */
INLINE T TYPED(scan_lanes)(T before, T *total, struct crew crew)
{
    for (int distance = crew.spacing; distance < crew.spacing * crew.lanes; distance *= 2) {
        const T theirs = TYPED(exchange)(*total, distance, (local T *)crew.board);
        if (ITEM & distance)
            before = TYPED(join)(before, theirs);
        *total = TYPED(join)(*total, theirs);
    }
    return before;
}
