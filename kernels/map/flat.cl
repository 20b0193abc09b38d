/* A map whose outputs are contiguous, but whose lines or inputs do not start where a vector may.
 * Its vectors are cut from the outputs as one run, without regard to lines, and each input is read
 * as it can be: shifted, or lane by lane. */

/* The last work-group takes the points before the first vector and after the last. */
INLINE void map_leftovers(const step_t *s, struct flat_shape shape)
{
    const index_t head = shape.head, in_vectors = shape.vectors * WIDE;
    for (index_t i = ITEM; i < head + (index_t)shape.tail; i += GROUP) {
        const point p = unravel(s, ORIGIN, i < head ? i : i + in_vectors, 0, RANK, -1);
        narrow_inputs_finish(s, p, narrow_inputs_load(s, p));
    }
}

KERNEL(GROUP) map_flat(STEP_PARAMS, struct flat_shape shape)
{
    BIND_STEP;
    const index_t head = shape.head, vectors = shape.vectors;
    const index_t begin = (index_t)get_group_id(0) * (GROUP * FLAT_BATCH);
    if (begin >= vectors) {
        map_leftovers(s, shape);
        return;
    }
    const index_t first = begin + ITEM;
    if (first >= vectors)
        return;
    point points[FLAT_BATCH];
    flat_inputs inputs[FLAT_BATCH];
    UNROLLED
    for (int i = 0; i < FLAT_BATCH; i++) {
        const index_t vector = first + i * GROUP < vectors ? first + i * GROUP : first;
        points[i] = unravel(s, ORIGIN, head + vector * WIDE, 0, RANK, -1);
        inputs[i] = flat_inputs_load(s, points[i]);
    }
    UNROLLED
    for (int i = 0; i < FLAT_BATCH; i++)
        flat_inputs_finish(s, points[i], inputs[i]);
}
