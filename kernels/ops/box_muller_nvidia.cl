/* ops/box_muller.cl for floats, by NVIDIA's approximate instructions.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"
#include "ops/normal_pair_nvidia.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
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
