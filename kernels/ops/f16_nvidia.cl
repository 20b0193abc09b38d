/* ops/f16.cl in registers, where the built-ins would go through a pointer. */

INLINE T TYPED(from_f16)(VEC(ushort) bits)
{
    T value;
    EACH_LANE (WIDTH) {
        float one;
        __asm__("cvt.f32.f16 %0, %1;" : "=f"(one) : "h"(LANE(ushort, bits)));
        LANE(float, value) = one;
    }
    return value;
}

INLINE VEC(ushort) TYPED(to_f16)(T value)
{
    VEC(ushort) bits;
    EACH_LANE (WIDTH) {
        ushort one;
        __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(one) : "f"(LANE(float, value)));
        LANE(ushort, bits) = one;
    }
    return bits;
}
