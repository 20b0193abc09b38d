/* How attention/cores_nvidia.cl holds a tile of keys or of values in local memory: in panels of 64
 * columns, so that a line has 128 bytes, whose 16-byte vectors are swizzled as wgmma expects. That
 * also puts the 8 rows of an ldmatrix in different banks. */
#ifndef ATTENTION_STAGE_NVIDIA_CL
#define ATTENTION_STAGE_NVIDIA_CL

#include "attention/common.cl"
#include "common/async_copy_nvidia.cl"

#define ITEMS (2 * TILE_ROWS) /* a warp for each 16 rows */
#define LINE_BYTES 128
#define PANEL_BYTES (TILE_KEYS * LINE_BYTES)
#define TILE_BYTES (DEPTH / 64 * PANEL_BYTES)

/* Where the vector of 8 columns from 8 `vector` lies in a tile. */
INLINE uint vector_place(uint line, uint vector)
{
    return vector / 8 * PANEL_BYTES + line * LINE_BYTES + (vector % 8 ^ line % 8) * 16;
}

/* The vectors of the keys or of the values that a work-item copies: one in every COPY_LINES lines.
 */
#define COPY_LINES (ITEMS * 8 / DEPTH)

struct tile_reader {
    global const element_t *next;
    long stride;    /* of COPY_LINES lines */
    int lines_left; /* from `next` on; none if this work-item's columns are past the end */
};

INLINE struct tile_reader tile_reader_start(global const element_t *lines, long stride, int count,
                                            int length)
{
    const int line = (uint)ITEM / (DEPTH / 8), column = (uint)ITEM % (DEPTH / 8) * 8;
    return (struct tile_reader){lines + line * stride + column, COPY_LINES * stride,
                                column < length ? count - line : 0};
}

/* Starts to copy the next tile. */
INLINE void tile_copy(struct tile_reader *reader, local uchar *tile)
{
    tile += vector_place((uint)ITEM / (DEPTH / 8), (uint)ITEM % (DEPTH / 8));
    FOR_EACH (i, TILE_KEYS / COPY_LINES) {
        async_copy_vector(tile + i * COPY_LINES * LINE_BYTES, reader->next,
                          i * COPY_LINES < reader->lines_left);
        reader->next += reader->stride;
    }
    reader->lines_left -= TILE_KEYS;
}

#endif
