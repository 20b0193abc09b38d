/* One work-group's share of a map, in the order of the outputs.
 *
 * Template parameters: WIDTH, the points of a unit. Requires the type SIZED(inputs),
 * SIZED(inputs_load)(s, p), which makes the loads of a unit, and SIZED(inputs_finish)(s, p,
 * inputs), which computes and stores it. */
#include "generated.h"

#ifndef WIDTH
#error "define WIDTH first"
#endif

#if SERIAL
INLINE void SIZED(sweep)(const step_t *s, struct unit_span span, index_t share)
{
    const struct unit_range run = share_of(span, share);
    for (index_t unit = run.begin; unit < run.end; unit++) {
        const point p = locate(s, ORIGIN, span, unit, 0, RANK - 1, WIDTH);
        SIZED(inputs_finish)(s, p, SIZED(inputs_load)(s, p));
    }
}
#else
/* Neighbouring items take neighbouring units. Each has one batch, and asks for all of its inputs
 * before it uses any, to keep many loads in flight. */
INLINE void SIZED(sweep)(const step_t *s, struct unit_span span, index_t share)
{
    enum {
        BATCH = WIDTH > 1 ? VECTOR_BATCH : SCALAR_BATCH
    };
    const index_t first = share * (GROUP * BATCH) + ITEM, end = span.count;
    if (first >= end)
        return;
    point points[BATCH];
    SIZED(inputs) inputs[BATCH];
    UNROLLED
    for (int i = 0; i < BATCH; i++) {
        /* Past the end an item does its first unit again, which spares a branch. */
        const index_t unit = first + i * GROUP < end ? first + i * GROUP : first;
        points[i] = locate(s, ORIGIN, span, unit, 0, RANK - 1, WIDTH);
        inputs[i] = SIZED(inputs_load)(s, points[i]);
    }
    UNROLLED
    for (int i = 0; i < BATCH; i++)
        SIZED(inputs_finish)(s, points[i], inputs[i]);
}
#endif

#undef WIDTH
