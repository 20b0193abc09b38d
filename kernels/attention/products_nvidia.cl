/* The two products of attention/cores_nvidia.cl with mma.sync. Each is finished when it returns. */
#ifndef ATTENTION_PRODUCTS_NVIDIA_CL
#define ATTENTION_PRODUCTS_NVIDIA_CL

#include "attention/stage_nvidia.cl"
#include "matmul/mma_nvidia.cl"

#define TILE_ALIGNMENT 128

INLINE void tiles_publish(void)
{
}

/* Adds to two blocks of 8 columns. */
INLINE void multiply_pair(uint4 left, uint4 right, float *sums)
{
    FOR_EACH (block, 2) {
        float *four = sums + 4 * block;
        const float4 result = warp_multiply_add(left, block ? right.hi : right.lo,
                                                (float4)(four[0], four[1], four[2], four[3]));
        four[0] = result.x, four[1] = result.y, four[2] = result.z, four[3] = result.w;
    }
}

INLINE void scores_start(const uint4 *queries, local const uchar *keys, float *scores)
{
    const uint lane = (uint)ITEM % 32;
    FOR_EACH (i, TILE_KEYS / 2)
        scores[i] = 0;
    FOR_EACH (k_step, DEPTH / 16) {
        local const uchar *row =
            keys + vector_place(lane / 16 * 8 + lane % 8, 2 * k_step + lane / 8 % 2);
        FOR_EACH (n, TILE_KEYS / 16)
            multiply_pair(queries[k_step], warp_read_blocks(row + 16 * n * LINE_BYTES, false),
                          scores + 8 * n);
    }
}

INLINE void sums_start(const uint4 *weights, local const uchar *values, float *sums)
{
    const uint lane = (uint)ITEM % 32;
    FOR_EACH (k_step, TILE_KEYS / 16) {
        FOR_EACH (n, DEPTH / 16) {
            local const uchar *row = values + vector_place(lane % 16, 2 * n + lane / 16);
            multiply_pair(weights[k_step], warp_read_blocks(row + 16 * k_step * LINE_BYTES, true),
                          sums + 8 * n);
        }
    }
}

INLINE void scores_wait(float *scores, bool sums_follow)
{
}

INLINE void sums_wait(float *sums)
{
}

#endif
