/* A map whose outputs are contiguous, in lines of just a few points, like the channels of a
 * pixel. An item takes VECTOR_WIDTH lines and works on them one channel at a time, so that an
 * input which has a plane for each channel is read in vectors, and one which has a value for
 * each is read once.
 *
 * The last work-group takes the lines that are left over.
 *
 * Requires channels_map(s, p, group_start, count, scratch), which computes an item's lines from
 * p with the functions of channel.cl, and writes the work-group's `count` vectors from
 * group_start. */
#ifndef MAP_CHANNELS_CL
#define MAP_CHANNELS_CL

#include "generated.h"
#include "map/leftovers.cl"
#include "map/shape.h"

KERNEL(GROUP) map_channels(STEP_PARAMS(args), struct flat_shape shape)
{
    BIND_STEP(s, args);
    local uint4 scratch[GROUP * CHANNELS];
    const index_t vectors = shape.vectors, begin = (index_t)get_group_id(0) * (GROUP * CHANNELS);
    if (begin >= vectors) {
        map_leftovers(s, shape);
        return;
    }
    /* An item past the end works on the last lines too, but writes nothing. */
    const index_t first = min(begin + ITEM * CHANNELS, vectors - CHANNELS);
    channels_map(s, unravel(s, ORIGIN, first / CHANNELS * VECTOR_WIDTH, 0, RANK - 1, -1),
                 unravel(s, ORIGIN, begin / CHANNELS * VECTOR_WIDTH, 0, RANK - 1, -1),
                 min(vectors - begin, (index_t)GROUP * CHANNELS), scratch);
}

#endif
