/* The tensor cores' instructions, from compute capability 8.0. A whole warp runs each together.
 *
 * Requires from "generated.h" MMA: the shape and types of the product, as PTX spells them. */
#ifndef MATMUL_MMA_NVIDIA_CL
#define MATMUL_MMA_NVIDIA_CL

#include "generated.h"

#ifndef MMA
#error "define MMA first"
#endif

/* Reads four blocks of 8 rows of 16 bytes. Lane l names row l % 8 of block l / 8, and from each
 * block gets word l % 4 of row l / 4; or of the block's transpose, taken as 16-bit elements. */
INLINE uint4 warp_read_blocks(local const void *row, bool transposed)
{
    const uint address = (uint)(size_t)row;
    uint x, y, z, w;
    if (transposed)
        __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                         : "r"(address)
                         : "memory");
    else
        __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                         : "r"(address)
                         : "memory");
    return (uint4)(x, y, z, w);
}

/* Adds the product of 16 rows and 8 columns, each 32 bytes deep. Lane l has the sums of columns
 * 2 (l % 4) and the next, in row l / 4 and then in the row 8 below. */
INLINE float4 warp_multiply_add(uint4 left, uint2 right, float4 sums)
{
    float x = sums.x, y = sums.y, z = sums.z, w = sums.w;
    __asm__ volatile(
        "mma.sync.aligned." MMA " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(x), "+f"(y), "+f"(z), "+f"(w)
        : "r"(left.x), "r"(left.y), "r"(left.z), "r"(left.w), "r"(right.x), "r"(right.y));
    return (float4)(x, y, z, w);
}

/* The tensor cores would truncate an f32 instead, which biases every sum towards zero. */
INLINE uint round_to_tf32(uint bits)
{
    uint rounded;
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(rounded) : "f"(as_float(bits)));
    return rounded;
}

#endif
