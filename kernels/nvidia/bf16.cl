/* ops/bf16.cl from compute capability 8.0, where one instruction rounds two values. */

INLINE T TYPED(from_bf16)(VEC(ushort) bits)
{
    return VEC(as_float)(VEC(convert_uint)(bits) << 16);
}

INLINE VEC(ushort) TYPED(to_bf16)(T value)
{
    const int last = sizeof(T) / sizeof(float) - 1;
    VEC(ushort) bits;
    UNROLLED
    for (int lane = 0; lane <= last; lane += 2) {
        const int next = lane < last ? lane + 1 : lane;
        uint pair;
        __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;"
                : "=r"(pair)
                : "f"(((float *)&value)[next]), "f"(LANE(float, value)));
        ((ushort *)&bits)[next] = as_ushort2(pair).y;
        LANE(ushort, bits) = as_ushort2(pair).x;
    }
    return bits;
}
