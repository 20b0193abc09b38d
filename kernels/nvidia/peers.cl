/* order/peers.cl where a team is a warp. A vote for each bit takes the same time for any digits,
 * while match.any takes longer the more of them differ. */

#define TEAM_BARRIER() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#define EACH_RANKED(i) FOR_EACH (i, ITEMS)

INLINE uint team_peers(uint digit, local uint *board)
{
    uint peers = UINT_MAX;
    FOR_EACH (bit, 8) {
        uint alike;
        __asm__ volatile("{\n"
                         ".reg .pred set;\n"
                         "setp.ne.u32 set, %1, 0;\n"
                         "vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
                         "@!set not.b32 %0, %0;\n"
                         "}"
                         : "=r"(alike)
                         : "r"(digit & 1U << bit));
        peers &= alike;
    }
    return peers;
}
