/* What the launcher tells the kernels besides the scene's settings. Both C and OpenCL C. */
#ifndef RENDER_WORKSPACE_H
#define RENDER_WORKSPACE_H

#ifndef IN_KERNEL
#include "kernels/render/layout.h"
#endif

struct scene_offsets {
    long bytes[SCENE_INPUTS]; /* of each input within its buffer */
};

/* A triangle too large for one item, and the first of the strips that it is cut into. */
struct large_triangle {
    int id;
    unsigned first_strip;
};

/* Each band of rows has a bit for each triangle, which is set if that blends and reaches the band.
 * Bits are in draw order by nature, and with a bounded number of bands they take a bounded number
 * of bytes for each triangle. */
enum {
    MAX_BANDS = 256,
    BIN_WORD_BITS = 32,
};

struct bin_shape {
    int band_rows, band_words;
};

#endif
