/* OP_MIN and OP_MAX of floats in one instruction, from compute capability 8.0.
 *
 * Template parameters: T, which is float. */
#include "common/preamble.cl"

#ifndef T
#error "define T first"
#endif

INLINE T TYPED(min)(T a, T b)
{
    __asm__("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

INLINE T TYPED(max)(T a, T b)
{
    __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

#undef T
