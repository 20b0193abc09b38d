/* What the host passes to the kernels of a map. This file is both C and OpenCL C. */
#ifndef MAP_SHAPE_H
#define MAP_SHAPE_H

#include "kernels/common/shapes.h"

/* A map's points as one run: `head` points, then whole `vectors`, then `tail` points. */
struct flat_shape {
    long head, vectors, tail;
};

/* How a map with transposed inputs is cut into tiles (map/tiles.cl). */
struct tile_shape {
    struct divisor across, down; /* the tiles along the last axis, and along the transposed one */
    struct divisor height, line_vectors; /* the lines of a tile, and the vectors of each */
    long columns; /* how many a work-group reads, which may be more than it needs */
    long margin, spans_columns, aligned_inputs;
};

#endif
