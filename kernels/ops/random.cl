/* Philox4x32-10 (Salmon and others, "Parallel random numbers: as easy as 1, 2, 3"). The functions
 * that give a vector take a block's number, and the others a position. */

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

/* The words at an even position and the one after it. */
INLINE uint2 random_pair(ulong position, ulong seed)
{
    const uint4 words = uint4_random_bits(position / 4, seed);
    return position & 2 ? words.zw : words.xy;
}

INLINE uint uint_random_bits(ulong position, ulong seed)
{
    const uint2 pair = random_pair(position, seed);
    return position & 1 ? pair.y : pair.x;
}

INLINE ulong ulong_random_bits(ulong position, ulong seed)
{
    const ulong2 pair = ulong2_random_bits(position / 2, seed);
    return position & 1 ? pair.y : pair.x;
}

/* Adding 1 keeps the logarithm finite. */
INLINE float2 box_muller(uint2 bits)
{
    const float radius = sqrt(-2 * log(((bits.x >> 8) + 1) * 0x1p-24f));
    const float half_turns = (bits.y >> 8) * 0x1p-23f;
    return radius * (float2)(cospi(half_turns), sinpi(half_turns));
}

INLINE float4 float4_random_normal(ulong block, ulong seed)
{
    const uint4 words = uint4_random_bits(block, seed);
    return (float4)(box_muller(words.xy), box_muller(words.zw));
}

INLINE float float_random_normal(ulong position, ulong seed)
{
    const float2 pair = box_muller(random_pair(position, seed));
    return position & 1 ? pair.y : pair.x;
}

#ifdef cl_khr_fp64
INLINE double2 double2_random_normal(ulong block, ulong seed)
{
    const ulong2 bits = ulong2_random_bits(block, seed);
    const double radius = sqrt(-2 * log(((bits.x >> 11) + 1) * 0x1p-53));
    const double half_turns = (bits.y >> 11) * 0x1p-52;
    return radius * (double2)(cospi(half_turns), sinpi(half_turns));
}

INLINE double double_random_normal(ulong position, ulong seed)
{
    const double2 pair = double2_random_normal(position / 2, seed);
    return position & 1 ? pair.y : pair.x;
}
#endif
