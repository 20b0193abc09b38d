/* Two standard normals from 64 random bits, by the Box-Muller transform on NVIDIA's special
 * function unit. Each is within 4e-6 of the exact value.
 *
 * The unit's sine and cosine are most accurate between -pi and pi, so the angle is taken as signed.
 * Its logarithm has an absolute error, which would swamp a result near 0, so a series is used
 * there. */
#ifndef OPS_NORMAL_PAIR_NVIDIA_CL
#define OPS_NORMAL_PAIR_NVIDIA_CL

#include "common/preamble.cl"

#define APPROXIMATE(instruction, x) __asm__(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x))

INLINE float2 normal_pair(uint2 bits)
{
    const float gap = (float)(~bits.x >> 8) * 0x1p-24f; /* from the uniform number up to 1 */
    const float series = gap * fma(gap, fma(gap, fma(gap, 0.5f, 2.0f / 3), 1.0f), 2.0f);
    float logarithm = 1 - gap;
    APPROXIMATE("lg2", logarithm);
    float radius = gap < 0x1p-5f ? series : logarithm * (-2 * M_LN2_F);
    APPROXIMATE("sqrt", radius);
    float cosine = (float)(as_int(bits.y) >> 8) * (0x1p-23f * M_PI_F), sine = cosine;
    APPROXIMATE("cos", cosine);
    APPROXIMATE("sin", sine);
    return radius * (float2)(cosine, sine);
}

#endif
