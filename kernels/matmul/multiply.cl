/* a * b + c on WIDTH sums. */
INLINE VEC(SUM) SIZED(multiply_add)(VEC(SUM) a, VEC(SUM) b, VEC(SUM) c)
{
/* A CPU with no fused multiply-add would emulate fma(), so there the compiler chooses. */
#pragma OPENCL FP_CONTRACT ON
#if SUM_IS_FLOAT && !SERIAL
    return fma(a, b, c);
#else
    return a * b + c;
#endif
}
