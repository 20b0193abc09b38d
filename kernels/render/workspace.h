/* What the launcher tells the kernels besides the scene's settings. Both C and OpenCL C. */
#ifndef RENDER_WORKSPACE_H
#define RENDER_WORKSPACE_H

#include "kernels/render/layout.h"

struct scene_offsets {
    long bytes[SCENE_INPUTS]; /* of each input within its buffer */
};

/* A triangle too large for one item, and the first of the strips that it is cut into. */
struct large_triangle {
    int id;
    unsigned first_strip;
};

/* Triangles that blend are binned by bands of rows. A band's bin has a bit for every triangle, set
 * if that one blends and reaches the band. So a bin is in draw order without sorting, and all bins
 * together take at most MAX_BANDS bits for each triangle. */
enum {
    MAX_BANDS = 256,
    BIN_WORD_BITS = 32,
};

struct bin_shape {
    int band_rows, band_words;
};

#endif
