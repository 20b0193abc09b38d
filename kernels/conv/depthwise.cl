/* The program for a convolution in which each group has one channel and one filter. The groups are
 * the product's batches, and lie side by side, so a work-item takes a vector of them. It does so
 * for ITEM_M neighbouring windows, which share each load of the weights. Taps are added in order,
 * as in matmul/direct.cl.
 *
 * Requires from "generated.h" ITEM_M, and vectors that lie along the batches. */
#include "matmul/common.cl"

#ifndef ITEM_M
#error "define ITEM_M first"
#endif

#if RESULT_IN_VECTORS
#define CHANNELS SUM_WIDTH
#else
#define CHANNELS 1
#endif

#define WIDTH CHANNELS
#include "matmul/multiply.cl"
#define WIDTH CHANNELS

kernel void matmul(MATMUL_PARAMS(args, shape, partials))
{
    BIND_STEP(s, args);
    if (get_global_id(0) >= shape.tiles_down * (shape.batches / CHANNELS))
        return;
    index_t run = get_global_id(0) * CHANNELS;
    point p = ORIGIN;
    p.at[0] = divide(&run, s->sizes->dim[0]);
    struct input_place starts[ITEM_M];
    VEC(SUM) sums[ITEM_M];
    FOR_EACH (i, ITEM_M) {
        starts[i] = window_start(s, p, min(run * ITEM_M + i, DIM(s, M_AXIS) - 1));
        sums[i] = 0;
    }
    for (point tap = p; tap.at[K_AXIS] < DIM(s, K_AXIS); tap.at[K_AXIS]++) {
        const struct input_place offset = tap_offset(s, tap.at[K_AXIS]);
        const VEC(SUM) weights = SIZED(right)(s, tap);
        VEC(SUM) values[ITEM_M];
        FOR_EACH (i, ITEM_M)
            values[i] = SIZED(tap)(s, starts[i], offset);
        FOR_EACH (i, ITEM_M)
            sums[i] = SIZED(multiply_add)(values[i], weights, sums[i]);
    }
    FOR_EACH (i, ITEM_M) {
        p.at[M_AXIS] = run * ITEM_M + i;
        if (p.at[M_AXIS] < DIM(s, M_AXIS))
            SIZED(result)(s, p, sums[i]);
    }
}
