/* OP_MIN and OP_MAX of floats in one instruction, from compute capability 8.0. */

INLINE float float_min(float a, float b)
{
    __asm__("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

INLINE float float_max(float a, float b)
{
    __asm__("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
