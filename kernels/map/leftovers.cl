/* The last work-group of flat.cl and of channels.cl takes the points before the first vector and
 * after the last.
 *
 * Requires scalar_inputs_load() and scalar_inputs_finish(), as sweep.cl does. */
#ifndef MAP_LEFTOVERS_CL
#define MAP_LEFTOVERS_CL

#include "generated.h"
#include "map/shape.h"

INLINE void map_leftovers(const step_t *s, struct flat_shape shape)
{
    const index_t head = shape.head, in_vectors = shape.vectors * VECTOR_WIDTH;
    for (index_t i = ITEM; i < head + (index_t)shape.tail; i += GROUP) {
        const point p = unravel(s, ORIGIN, i < head ? i : i + in_vectors, 0, RANK, -1);
        scalar_inputs_finish(s, p, scalar_inputs_load(s, p));
    }
}

#endif
