/* The sums of a batch of units, which the lanes of a scan exchange all at once. */

typedef struct {
    SIZED(accumulators) of[BATCH];
} SIZED(batch);

INLINE SIZED(batch) SIZED(batch_join)(SIZED(batch) a, SIZED(batch) b)
{
    FOR_EACH (i, BATCH)
        a.of[i] = SIZED(accumulators_join)(a.of[i], b.of[i]);
    return a;
}
