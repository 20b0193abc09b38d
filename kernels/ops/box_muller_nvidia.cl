/* ops/box_muller.cl for floats by the special function unit, within 4e-6 of the exact value.
 *
 * Its sine and cosine are at their best between -pi and pi, so the angle is taken as signed. Its
 * logarithm has an absolute error, which would swamp a result near 0: a series serves there.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

#ifndef APPROXIMATE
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

INLINE T TYPED(box_muller)(VEC(uint) bits)
{
    T normals;
    FOR_EACH (lane, WIDTH / 2)
        LANE(float2, normals, lane) = normal_pair(LANE(uint2, bits, lane));
    return normals;
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
