/* The two products of attention/cores_nvidia.cl with wgmma. They run while the warps go on.
 *
 * Requires from "generated.h", for the scores and for the sums:
 *   SCORES_WGMMA(adds), SUMS_WGMMA(adds)   the instruction, whose left operand is in registers;
 *                                          `adds` is "1" to add to its outputs, and else "0"
 *   SCORES_OUTPUTS(x), SUMS_OUTPUTS(x)     each element of `x` as an operand */
#ifndef ATTENTION_PRODUCTS_HOPPER_NVIDIA_CL
#define ATTENTION_PRODUCTS_HOPPER_NVIDIA_CL

#include "attention/stage_nvidia.cl"
#include "matmul/wgmma_nvidia.cl"

#if !defined(SCORES_WGMMA) || !defined(SUMS_WGMMA) || TILE_ROWS % 64 != 0
#error "define SCORES_WGMMA and SUMS_WGMMA first, with whole warpgroups"
#endif

#define TILE_ALIGNMENT SWIZZLE_ALIGNMENT

#define WGMMA_INPUTS(left, right) \
    "r"((left).x), "r"((left).y), "r"((left).z), "r"((left).w), "l"(as_ulong(right))

INLINE void scores_start(const uint4 *queries, local const uchar *keys, float *scores)
{
    const uint2 first = operand_descriptor(keys, PANEL_BYTES);
    wgmma_fence();
    __asm__ volatile(SM_90A SCORES_WGMMA("0")
                     : SCORES_OUTPUTS(scores)
                     : WGMMA_INPUTS(queries[0], first)
                     : "memory");
    UNROLLED
    for (int k_step = 1; k_step < DEPTH / 16; k_step++) {
        const uint2 next = first + (uint2)(vector_place(0, 2 * k_step) / 16, 0);
        __asm__ volatile(SM_90A SCORES_WGMMA("1")
                         : SCORES_OUTPUTS(scores)
                         : WGMMA_INPUTS(queries[k_step], next)
                         : "memory");
    }
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;" : : : "memory");
}

/* The sums are outputs of the fence, so that the compiler finishes scaling them before it. */
INLINE void sums_start(const uint4 *weights, local const uchar *values, float *sums)
{
    const uint2 first = operand_descriptor(values, PANEL_BYTES);
    __asm__ volatile(SM_90A "wgmma.fence.sync.aligned;" : SUMS_OUTPUTS(sums) : : "memory");
    FOR_EACH (k_step, TILE_KEYS / 16) {
        const uint2 next = first + (uint2)(k_step * LINE_BYTES, 0);
        __asm__ volatile(SM_90A SUMS_WGMMA("1")
                         : SUMS_OUTPUTS(sums)
                         : WGMMA_INPUTS(weights[k_step], next)
                         : "memory");
    }
    __asm__ volatile(SM_90A "wgmma.commit_group.sync.aligned;" : : : "memory");
}

INLINE void scores_wait(float *scores, bool sums_follow)
{
    if (sums_follow)
        __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 1;"
                         : SCORES_OUTPUTS(scores)
                         :
                         : "memory");
    else
        __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;"
                         : SCORES_OUTPUTS(scores)
                         :
                         : "memory");
}

INLINE void sums_wait(float *sums)
{
    __asm__ volatile(SM_90A "wgmma.wait_group.sync.aligned 0;" : SUMS_OUTPUTS(sums) : : "memory");
}

#endif
