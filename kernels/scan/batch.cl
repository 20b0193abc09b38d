/* The sums of a batch of units as one value, so that the lanes of a row scan them all at once.
 *
 * Template parameters: WIDTH, the rows of a task. */
#include "rows/rows.cl"

#ifndef WIDTH
#error "define WIDTH first"
#endif

typedef struct {
    SIZED(accumulators) of[BATCH];
} SIZED(batch);

INLINE SIZED(batch) SIZED(batch_join)(SIZED(batch) a, SIZED(batch) b)
{
    FOR_EACH (i, BATCH)
        a.of[i] = SIZED(accumulators_join)(a.of[i], b.of[i]);
    return a;
}

#define T SIZED(batch)
#include "common/lane_join.cl"

#undef WIDTH
