/* ops/bf16.cl from compute capability 8.0, where one instruction rounds two values. Two values
 * share a 32-bit register, so widening either takes one shift or one mask.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(from_bf16)(VEC(ushort) bits)
{
#if WIDTH == 1
    return as_float((uint)bits << 16);
#else
    const HALF_VEC(uint) pairs = HALF_VEC(as_uint)(bits);
    VEC(uint) words;
    words.even = pairs << 16;
    words.odd = pairs & 0xffff0000U;
    return VEC(as_float)(words);
#endif
}

INLINE VEC(ushort) TYPED(to_bf16)(T value)
{
#if WIDTH == 1
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %1;" : "=r"(pair) : "f"(value));
    return pair;
#else
    HALF_VEC(uint) pairs;
    FOR_EACH (lane, WIDTH / 2) {
        const float2 two = LANE(float2, value, lane);
        uint pair;
        __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(two.y), "f"(two.x));
        LANE(uint, pairs, lane) = pair;
    }
    return VEC(as_ushort)(pairs);
#endif
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
