/* ops/f16.cl in registers, where the built-ins would go through a pointer.
 *
 * Template parameters: T, a vector of WIDTH lanes of ELEMENT, and its size T_BYTES. */
#include "common/preamble.cl"

#if !defined(T) || !defined(ELEMENT) || !defined(WIDTH) || !defined(T_BYTES)
#error "define T, ELEMENT, WIDTH and T_BYTES first"
#endif

INLINE T TYPED(from_f16)(VEC(ushort) bits)
{
    T value;
    FOR_EACH (lane, WIDTH) {
        float one;
        __asm__("cvt.f32.f16 %0, %1;" : "=f"(one) : "h"(LANE(ushort, bits, lane)));
        LANE(float, value, lane) = one;
    }
    return value;
}

INLINE VEC(ushort) TYPED(to_f16)(T value)
{
#if WIDTH > 1 && PTX_CAPABILITY >= 80 /* one instruction rounds two values, at a higher rate */
    HALF_VEC(uint) pairs;
    FOR_EACH (lane, WIDTH / 2) {
        const float2 two = LANE(float2, value, lane);
        uint pair;
        __asm__("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(two.y), "f"(two.x));
        LANE(uint, pairs, lane) = pair;
    }
    return VEC(as_ushort)(pairs);
#else
    VEC(ushort) bits;
    FOR_EACH (lane, WIDTH) {
        ushort one;
        __asm__("cvt.rn.f16.f32 %0, %1;" : "=h"(one) : "f"(LANE(float, value, lane)));
        LANE(ushort, bits, lane) = one;
    }
    return bits;
#endif
}

#undef T
#undef ELEMENT
#undef WIDTH
#undef T_BYTES
