/* The program for products too small to fill a tile, such as a million of 3 x 3. One work-item
 * sums each element.
 *
 * Requires SUM_IS_FLOAT from "generated.h", and what matmul/common.cl lists. */
#include "matmul/common.cl"

/* Left to choose, Intel's compiler fuses these in some programs and not in others. */
#if SUM_IS_FLOAT
#define MULTIPLY_ADD fma
#else
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#endif

kernel void matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    if (get_global_id(0) >= shape.batches * DIM(s, M_AXIS) * DIM(s, N_AXIS))
        return;
    const point element = unravel(s, ORIGIN, get_global_id(0), 0, K_AXIS, -1);
    sum_t sum = 0;
    for (point p = element; p.at[K_AXIS] < DIM(s, K_AXIS); p.at[K_AXIS]++)
        sum = MULTIPLY_ADD(scalar_left(s, p), scalar_right(s, p), sum);
    scalar_result(s, element, sum);
}
