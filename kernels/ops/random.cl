/* Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3"). The functions
 * that give a whole block take its number, and the others a position. */
#ifndef OPS_RANDOM_CL
#define OPS_RANDOM_CL

#include "common/preamble.cl"

INLINE uint4 uint4_random_bits(ulong block, ulong seed)
{
    uint x = block, y = block >> 32, z = 0, w = 0;
    uint key_low = seed, key_high = seed >> 32;
#pragma unroll
    for (int round = 0; round < 10; round++) {
        const ulong first = (ulong)x * 0xd2511f53U, second = (ulong)z * 0xcd9e8d57U;
        x = (uint)(second >> 32) ^ y ^ key_low;
        y = second;
        z = (uint)(first >> 32) ^ w ^ key_high;
        w = first;
        key_low += 0x9e3779b9U;
        key_high += 0xbb67ae85U;
    }
    return (uint4)(x, y, z, w);
}

INLINE ulong2 ulong2_random_bits(ulong block, ulong seed)
{
    return as_ulong2(uint4_random_bits(block, seed));
}

/* The bits at an even position and the one after it, given either. */
INLINE uint2 uint_random_pair(ulong position, ulong seed)
{
    const uint4 words = uint4_random_bits(position / 4, seed);
    return position & 2 ? words.zw : words.xy;
}

INLINE ulong2 ulong_random_pair(ulong position, ulong seed)
{
    return ulong2_random_bits(position / 2, seed);
}

#endif
