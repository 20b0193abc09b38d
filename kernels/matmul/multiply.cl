/* SIZED(multiply_add)(a, b, c) is a * b + c.
 *
 * Template parameters: WIDTH, the sums in each argument. Requires from "generated.h" SUM, the name
 * of sum_t's built-in type, and SUM_IS_FLOAT. */
#include "generated.h"

#if !defined(WIDTH) || !defined(SUM) || !defined(SUM_IS_FLOAT)
#error "define WIDTH, SUM and SUM_IS_FLOAT first"
#endif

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

#undef WIDTH
