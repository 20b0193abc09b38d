/* TYPED(scan_lanes) of lanes.cl for a whole work-group: within each team, and then over the teams'
 * totals. Where teams are warps it takes two barriers, whatever their number. */

#define SCAN_TEAM (GROUP < 32 ? GROUP : 32)

INLINE T TYPED(scan_team)(T before, T *total, local T *board)
{
    return TYPED(scan_lanes)(before, total, (struct crew){ITEM % SCAN_TEAM, SCAN_TEAM, 1, board});
}

/* Of a total that the items of each team share. */
INLINE T TYPED(scan_teams)(T before, T *total, local T *board)
{
    const int team = ITEM / SCAN_TEAM;
    if (ITEM % SCAN_TEAM == 0)
        board[team] = *total;
    BARRIER();
    *total = board[0];
    UNROLLED
    for (int other = 1; other < GROUP / SCAN_TEAM; other++) {
        if (other == team)
            before = TYPED(join)(before, *total);
        *total = TYPED(join)(*total, board[other]);
    }
    BARRIER();
    return before;
}

INLINE T TYPED(scan_group)(T before, T *total, local T *board)
{
    before = TYPED(scan_team)(before, total, board);
    return TYPED(scan_teams)(before, total, board);
}
