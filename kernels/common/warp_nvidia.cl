/* Lets the items of a warp exchange values without local memory or a barrier. The work-group is
 * whole warps. */
#ifndef COMMON_WARP_NVIDIA_CL
#define COMMON_WARP_NVIDIA_CL

#include "common/preamble.cl"

#define WARP 32

INLINE uint warp_exchange(uint mine, int distance)
{
    uint theirs;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=r"(theirs)
                     : "r"(mine), "r"(distance));
    return theirs;
}

#endif
