/* ops/bf16.cl from compute capability 8.0, where one instruction rounds two values. Pairs stay in
 * words, from which each value comes by one shift or one mask. */

#define BF16_PAIRS PASTE(BF16_PAIRS_OF_, WIDTH)
#define BF16_PAIRS_OF_2 uint
#define BF16_PAIRS_OF_4 uint2
#define BF16_PAIRS_OF_8 uint4
#define BF16_PAIRS_OF_16 uint8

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
    EACH_LANE (WIDTH / 2) {
        const float2 two = LANE(float2, value);
        uint pair;
        __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(two.y), "f"(two.x));
        LANE(uint, pairs) = pair;
    }
    return VEC(as_ushort)(pairs);
#endif
}
