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

/* Sets `alike` to the lanes whose digit has the same value in the bit `mask`. */
#define ALIKE_IN(alike, mask)                  \
    "and.b32 " alike ", %1, " mask ";\n"       \
    "setp.ne.u32 p, " alike ", 0;\n"           \
    "vote.sync.ballot.b32 " alike ", p, -1;\n" \
    "@!p not.b32 " alike ", " alike ";\n"

/* Drops the lanes that differ in either of two bits. lop3 does two ANDs in one instruction. */
#define KEEP_ALIKE(low, high) \
    ALIKE_IN("a", low) ALIKE_IN("b", high) "lop3.b32 %0, %0, a, b, 0x80;\n"

/* One statement, since the compiler's time grows with their number. */
INLINE uint subgroup_peers(uint digit)
{
    uint peers;
    __asm__ volatile("{\n.reg .pred p;\n.reg .b32 a, b;\n" ALIKE_IN("a", "1")
                         ALIKE_IN("b", "2") "and.b32 %0, a, b;\n" KEEP_ALIKE("4", "8")
                             KEEP_ALIKE("16", "32") KEEP_ALIKE("64", "128") "}"
                     : "=&r"(peers)
                     : "r"(digit));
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
