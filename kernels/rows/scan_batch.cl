/* The sums of a batch of units, which the lanes of a scan exchange all at once. */

typedef struct {
    SIZED(state) of[BATCH];
} SIZED(batch);

INLINE SIZED(batch) SIZED(batch_join)(SIZED(batch) a, SIZED(batch) b)
{
    EACH_IN_BATCH
        a.of[i] = SIZED(state_join)(a.of[i], b.of[i]);
    return a;
}
