/* One work-group's share of a map. Neighbouring items take neighbouring units, and each asks for
 * the inputs of a batch of units before it uses any, to keep many loads in flight. */
INLINE void SIZED(sweep)(const step_t *s, struct span span, index_t share)
{
    enum {
        BATCH = WIDTH > 1 ? WIDE_BATCH : NARROW_BATCH
    };
    const struct run run = share_of(span, share);
    for (index_t first = run.begin + ITEM; first < run.end; first += GROUP * BATCH) {
        point points[BATCH];
        SIZED(inputs) inputs[BATCH];
        UNROLLED
        for (int i = 0; i < BATCH; i++) {
            /* Past the end an item does its first unit again, which spares a branch. */
            const index_t unit = first + i * GROUP < run.end ? first + i * GROUP : first;
            points[i] = locate(s, ORIGIN, span, unit, 0, RANK - 1, WIDTH);
            inputs[i] = SIZED(inputs_load)(s, points[i]);
        }
        UNROLLED
        for (int i = 0; i < BATCH; i++)
            SIZED(inputs_finish)(s, points[i], inputs[i]);
    }
}
