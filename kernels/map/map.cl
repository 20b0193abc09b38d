/* An element-wise step. One program has a kernel for each method that the step's code allows, and
 * each launch picks one by its sizes and alignment (steps/map/map.c).
 *
 * Requires from "generated.h", besides the functions that each part lists:
 *   GROUP          the items of a work-group
 *   VECTOR_WIDTH   the points of a vector
 *   VECTOR_SWEEP   whether the sweep has vectors
 *   VECTOR_BATCH   the vectors that an item of the sweep takes
 *   SCALAR_BATCH   the single points that it takes instead
 *   FLAT_BATCH     the vectors that an item of flat.cl takes; 0 for no such kernel
 *   CHANNELS       the points of a line, for channels.cl; 0 for no such kernel
 *   TILE_VECTORS   the vectors of a tile, for tiles.cl; 0 for no such kernel
 *   TRANSPOSED_AXIS    the axis along which the inputs that go through a tile are contiguous */
#include "generated.h"

#if !defined(GROUP) || !defined(VECTOR_WIDTH)
#error "define GROUP and VECTOR_WIDTH first"
#endif
#if !defined(VECTOR_SWEEP) || !defined(VECTOR_BATCH) || !defined(SCALAR_BATCH)
#error "define VECTOR_SWEEP, VECTOR_BATCH and SCALAR_BATCH first"
#endif
#if !defined(FLAT_BATCH) || !defined(CHANNELS)
#error "define FLAT_BATCH and CHANNELS first"
#endif
#if !defined(TILE_VECTORS) || !defined(TRANSPOSED_AXIS)
#error "define TILE_VECTORS and TRANSPOSED_AXIS first"
#endif

/* sweep.cl is a template: this makes scalar_sweep() and vector_sweep(). */
#define WIDTH 1
#include "map/sweep.cl"
#if VECTOR_SWEEP
#define WIDTH VECTOR_WIDTH
#include "map/sweep.cl"
#endif
#if FLAT_BATCH > 0
#include "map/flat.cl"
#endif
#if CHANNELS > 0
#include "map/channels.cl"
#endif
#if TILE_VECTORS > 0
#include "map/tiles.cl"
#endif

/* The sweep. The first work-groups take whole vectors, and the others the remaining points. */
KERNEL(GROUP) map(STEP_PARAMS(args), struct unit_spans spans)
{
    BIND_STEP(s, args);
    const index_t group = get_group_id(0);
#if VECTOR_SWEEP
    if (group < spans.vector.shares) {
        vector_sweep(s, spans.vector, group);
        return;
    }
#endif
    scalar_sweep(s, spans.scalar, group - spans.vector.shares);
}
