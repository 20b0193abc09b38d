/* nvidia/peers.cl for any device: the teams of a work-group go in step, by barriers. */

#define TEAM_BARRIER() BARRIER()
/* Barriers are slow to compile, so a loop with them stays a loop. */
#define EACH_RANKED(i) _Pragma("unroll 1") for (int i = 0; i < ITEMS; i++)

/* A bit for each lane of the team that has the same digit. `board` has a word for each item. */
INLINE uint team_peers(uint digit, local uint *board)
{
    board[ITEM] = digit;
    BARRIER();
    uint peers = 0;
    for (int lane = 0; lane < TEAM; lane++)
        peers |= (uint)(board[ITEM - ITEM % TEAM + lane] == digit) << lane;
    return peers;
}

/* Takes the team's next place for a key of this digit. Lanes get theirs in order. */
INLINE uint take_place(uint digit, local uint *next, local uint *board)
{
    const uint up_to_me = UINT_MAX >> (31 - ITEM % TEAM);
    const uint peers = team_peers(digit, board);
    const uint including = next[digit] + popcount(peers & up_to_me);
    TEAM_BARRIER();
    if (peers <= up_to_me)
        next[digit] = including;
    TEAM_BARRIER();
    return including - 1;
}
