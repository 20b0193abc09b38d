/* order/peers_nvidia.cl for any device: the subgroups of a work-group go in step, by barriers. */

#define SUBGROUP_BARRIER() BARRIER()
/* Barriers are slow to compile, so a loop with them stays a loop. */
#define EACH_RANKED(i) _Pragma("unroll 1") for (int i = 0; i < ITEMS; i++)

/* A bit for each lane of the subgroup that has the same digit. `scratch` has a word for each item.
 */
INLINE uint subgroup_peers(uint digit, local uint *scratch)
{
    scratch[ITEM] = digit;
    BARRIER();
    uint peers = 0;
    for (int lane = 0; lane < SUBGROUP; lane++)
        peers |= (uint)(scratch[ITEM - ITEM % SUBGROUP + lane] == digit) << lane;
    return peers;
}

/* Takes the subgroup's next place for a key of this digit. Lanes get theirs in order. */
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
