/* Ranks one key from each lane of a subgroup. A lane's peers are the lanes whose keys have the same
 * digit, as in CUB's BlockRadixRankMatch. This portable version finds them through local memory, so
 * all the items of the work-group must call it together. peers_nvidia.cl has the same interface.
 *
 * Requires SUBGROUP, the lanes of a subgroup, which are at most 32. */
#ifndef ORDER_PEERS_CL
#define ORDER_PEERS_CL

#include "common/preamble.cl"

#ifndef SUBGROUP
#error "define SUBGROUP first"
#endif

#define SUBGROUP_BARRIER() BARRIER()
/* Precedes a loop that calls take_place. Barriers are slow to compile, so it is not unrolled. */
#define RANKING_LOOP _Pragma("unroll 1")

/* A bit for each of this lane's peers, itself included. `scratch` has a word for each item. */
INLINE uint subgroup_peers(uint digit, local uint *scratch)
{
    scratch[ITEM] = digit;
    BARRIER();
    uint peers = 0;
    for (int lane = 0; lane < SUBGROUP; lane++)
        peers |= (uint)(scratch[ITEM - ITEM % SUBGROUP + lane] == digit) << lane;
    return peers;
}

/* Gives this lane's key its place, and advances `next[digit]`, the subgroup's next free place for
 * the digit. Peers get theirs in the order of their lanes, which keeps the sort stable. */
INLINE uint take_place(uint digit, local uint *next, local uint *scratch)
{
    const uint up_to_me = UINT_MAX >> (31 - ITEM % SUBGROUP);
    const uint peers = subgroup_peers(digit, scratch);
    const uint including = next[digit] + popcount(peers & up_to_me);
    SUBGROUP_BARRIER();
    if (peers <= up_to_me)
        next[digit] = including;
    SUBGROUP_BARRIER();
    return including - 1;
}

#endif
