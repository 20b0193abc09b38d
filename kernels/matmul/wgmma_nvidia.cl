/* What every use of wgmma needs, whatever its shape.
 *
 * Requires from "generated.h" SM_90A, as matmul/hopper_nvidia.cl explains. */
#ifndef MATMUL_WGMMA_NVIDIA_CL
#define MATMUL_WGMMA_NVIDIA_CL

#include "generated.h"

#ifndef SM_90A
#error "define SM_90A first"
#endif

/* The swizzle's pattern repeats at multiples of this in the address. */
#define SWIZZLE_ALIGNMENT 1024

/* This warp's number in its work-group. The shuffle shows the compiler that all lanes agree on it,
 * so that what follows from it can be in the uniform registers where wgmma wants its descriptors.
 */
INLINE uint warp_number(void)
{
    uint number;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, 0, 31, -1;" : "=r"(number) : "r"((uint)ITEM / 32));
    return number;
}

/* How wgmma finds an operand in local memory: swizzled lines of 128 bytes, in blocks of 8. If the
 * lines lie across k, the next 64 rows or columns are `box_bytes` further on. */
INLINE uint2 operand_descriptor(local const void *start, uint box_bytes)
{
    const uint block_bytes = 8 * 128, swizzle_128 = 1U << 30;
    return (uint2)((uint)(size_t)start / 16 % (1 << 14) | box_bytes / 16 << 16,
                   block_bytes / 16 | swizzle_128);
}

/* Lets wgmma see what this work-item has copied, after the next barrier. */
INLINE void tiles_publish(void)
{
    __asm__ volatile(SM_90A "fence.proxy.async.shared::cta;" : : : "memory");
}

/* The four warps of a warpgroup run each wgmma function together. Products are asynchronous, and
 * are issued in groups that lie between wgmma_fence and wgmma_commit. */
INLINE void wgmma_fence(void)
{
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" : : : "memory");
}

#endif
