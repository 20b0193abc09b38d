/* A map whose outputs are contiguous, but whose lines or inputs do not start where a vector may.
 * Its vectors are cut from the outputs as one run, without regard to lines, and each input is
 * read as it can be: shifted, or lane by lane.
 *
 * Requires the type flat_inputs, flat_inputs_load() and flat_inputs_finish(), which are like
 * those of sweep.cl but allow a vector to cross the end of a line. */
#ifndef MAP_FLAT_CL
#define MAP_FLAT_CL

#include "generated.h"
#include "map/leftovers.cl"
#include "map/shape.h"

KERNEL(GROUP) map_flat(STEP_PARAMS(args), struct flat_shape shape)
{
    BIND_STEP(s, args);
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
        points[i] = unravel(s, ORIGIN, head + vector * VECTOR_WIDTH, 0, RANK, -1);
        inputs[i] = flat_inputs_load(s, points[i]);
    }
    UNROLLED
    for (int i = 0; i < FLAT_BATCH; i++)
        flat_inputs_finish(s, points[i], inputs[i]);
}

#endif
