/* peers.cl where a subgroup is a warp. It finds the peers by a ballot for each bit of the digit,
 * which takes the same time for any digits. match.any takes longer the more of them differ. */
#ifndef ORDER_PEERS_NVIDIA_CL
#define ORDER_PEERS_NVIDIA_CL

#include "common/preamble.cl"

#if !defined(SUBGROUP) || SUBGROUP != 32
#error "define SUBGROUP as the size of a warp first"
#endif

#define SUBGROUP_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define RANKING_LOOP UNROLLED

/* The lanes whose digit has the same value in this bit. */
INLINE uint alike_in(uint digit, int bit)
{
    uint alike;
    __asm__ volatile("{\n"
                     ".reg .pred set;\n"
                     "setp.ne.u32 set, %1, 0;\n"
                     "vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                     "@!set not.b32 %0, %0;\n"
                     "}"
                     : "=r"(alike)
                     : "r"(digit & 1U << bit));
    return alike;
}

/* a & b & c in one instruction, where the compiler would take two. */
INLINE uint and_of_three(uint a, uint b, uint c)
{
    __asm__("lop3.b32 %0, %0, %1, %2, 0x80;" : "+r"(a) : "r"(b), "r"(c));
    return a;
}

INLINE uint subgroup_peers(uint digit)
{
    uint peers = alike_in(digit, 0);
    peers &= alike_in(digit, 1);
    FOR_EACH (pair, 3)
        peers = and_of_three(peers, alike_in(digit, 2 * pair + 2), alike_in(digit, 2 * pair + 3));
    return peers;
}

/* The last of the peers takes the places of all with one atomic, and tells them where those start.
 * That is one access to local memory, where a load and a store would also need two barriers. */
INLINE uint take_place(uint digit, local uint *next, local uint *scratch)
{
    const uint up_to_me = UINT_MAX >> (31 - ITEM % SUBGROUP);
    const uint peers = subgroup_peers(digit);
    const uint including = popcount(peers & up_to_me);
    uint start = 0;
    if (peers <= up_to_me)
        start = atomic_add(&next[digit], including);
    __asm__ volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;"
                     : "+r"(start)
                     : "r"(31 - clz(peers)));
    return start + including - 1;
}

#endif
