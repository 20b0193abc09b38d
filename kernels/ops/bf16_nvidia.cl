/* ops/bf16.cl from compute capability 8.0, where one instruction rounds two values. Pairs stay
 * in words, from which each value comes by one shift or one mask.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

#if WIDTH == 2
#define BF16_PAIRS uint
#elif WIDTH == 4
#define BF16_PAIRS uint2
#elif WIDTH == 8
#define BF16_PAIRS uint4
#elif WIDTH == 16
#define BF16_PAIRS uint8
#endif

INLINE T TYPED(from_bf16)(VEC(ushort) bits)
{
#if WIDTH == 1
    return as_float((uint)bits << 16);
#else
    const BF16_PAIRS pairs = PASTE(as_, BF16_PAIRS)(bits);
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
    BF16_PAIRS pairs;
    FOR_EACH (lane, WIDTH / 2) {
        const float2 two = LANE(float2, value, lane);
        uint pair;
        __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(two.y), "f"(two.x));
        LANE(uint, pairs, lane) = pair;
    }
    return VEC(as_ushort)(pairs);
#endif
}

#undef BF16_PAIRS
#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
