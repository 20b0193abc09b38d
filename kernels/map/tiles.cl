/* A map with transposed inputs: they are contiguous along TRANSPOSED_AXIS, and the outputs along
 * the last axis. A work-group copies a tile of those inputs into local memory column by column,
 * and then computes the outputs line by line, so that both sides move whole vectors.
 *
 * Each launch shapes the tile (struct tile_shape). With `spans_columns`, columns are short and
 * adjoin in memory, like the channels of pixels, and one vector of an input covers several. Where
 * the outputs' lines do not start on a vector's boundary, each line's vectors start up to
 * VECTOR_WIDTH - 1 points early, and the tile has a `margin` of columns on its left for them.
 *
 * Requires these, which are written with the functions of tile.cl or tile_serial.cl:
 *   tile_t, which has an array for each transposed input;
 *   tile_fill(), which reads one vector of each into the tile;
 *   tile_transpose(), which transposes a CPU's tile;
 *   vector_tile_finish() and scalar_tile_finish(), which compute and store from the tile;
 *   first_output(), the address of the first output at a point. */
#ifndef MAP_TILES_CL
#define MAP_TILES_CL

#include "generated.h"
#include "map/shape.h"

INLINE point tile_point(point corner, int down, int across)
{
    corner.at[TRANSPOSED_AXIS] += down;
    corner.at[RANK - 1] += across;
    return corner;
}

/* Computes and stores a vector of the outputs, or as much of it as lies in the space. */
INLINE void finish_vector(const step_t *s, point corner, local const tile_t *tile, int height,
                          int down, int across)
{
    const point p = tile_point(corner, down, across);
    const int begin = max(-p.at[RANK - 1], (index_t)0);
    const int end = min(DIM(s, RANK - 1) - p.at[RANK - 1], (index_t)VECTOR_WIDTH);
    if (end - begin == VECTOR_WIDTH)
        vector_tile_finish(s, p, tile, height, down, across);
    else
#pragma unroll 1
        for (int lane = begin; lane < end; lane++)
            scalar_tile_finish(s, tile_point(p, 0, lane), tile, height, down, across + lane);
}

#if SERIAL
/* A CPU goes through its tile a square at a time, and leaves the rest to its cache. */
INLINE void map_tile(const step_t *s, struct tile_shape shape, point corner, local tile_t *tile)
{
    const int lines =
        min(DIM(s, TRANSPOSED_AXIS) - corner.at[TRANSPOSED_AXIS], (index_t)shape.height.value);
    const int columns = min(DIM(s, RANK - 1) - corner.at[RANK - 1],
                            (index_t)shape.line_vectors.value * VECTOR_WIDTH);
    for (int top = 0; top < lines; top += VECTOR_WIDTH) {
        const int last = min(lines - top, VECTOR_WIDTH) - 1;
        for (int left = 0; left < columns; left += VECTOR_WIDTH) {
            const point square = tile_point(corner, top, left);
            for (int across = 0; across < min(columns - left, VECTOR_WIDTH); across++)
                tile_fill(s, tile_point(square, 0, across), last, false, tile, across, 0);
            tile_transpose(tile);
            for (int down = 0; down <= last; down++)
                finish_vector(s, square, tile, VECTOR_WIDTH, down, 0);
        }
    }
}
#else
/* A vector that lies outside the space is read from a place inside it, so that no branch comes
 * between the loads. */
INLINE void read_tile(const step_t *s, struct tile_shape shape, point corner, local tile_t *tile,
                      bool whole, bool aligned)
{
    UNROLLED
    for (int i = 0; i < TILE_VECTORS / GROUP; i++) {
        const int vector = ITEM + i * GROUP;
        index_t across = vector * VECTOR_WIDTH;
        const int down = divide(&across, shape.height);
        point p = tile_point(corner, down, across);
        if (!whole && (p.at[TRANSPOSED_AXIS] >= DIM(s, TRANSPOSED_AXIS) ||
                       (uindex_t)p.at[RANK - 1] >= (uindex_t)DIM(s, RANK - 1))) {
            p = tile_point(corner, 0, shape.margin);
            p.at[RANK - 1] = p.at[RANK - 1] < DIM(s, RANK - 1) ? p.at[RANK - 1] : 0;
        }
        const index_t columns = shape.spans_columns ? DIM(s, RANK - 1) - p.at[RANK - 1] : 1;
        const int last =
            min(columns * DIM(s, TRANSPOSED_AXIS) - p.at[TRANSPOSED_AXIS], (index_t)VECTOR_WIDTH) -
            1;
        tile_fill(s, p, whole ? VECTOR_WIDTH - 1 : last, aligned, tile, vector,
                  (uindex_t)across / VECTOR_WIDTH);
    }
}

INLINE void write_tile(const step_t *s, struct tile_shape shape, point corner,
                       local const tile_t *tile, int margin)
{
    const int height = shape.height.value;
    const int lines = min(DIM(s, TRANSPOSED_AXIS) - corner.at[TRANSPOSED_AXIS], (index_t)height);
    for (int unit = ITEM; unit < lines * (int)shape.line_vectors.value; unit += GROUP) {
        index_t down = unit;
        int across = margin + divide(&down, shape.line_vectors) * VECTOR_WIDTH;
        if (margin)
            across -= (size_t)first_output(s, tile_point(corner, down, 0)) /
                          sizeof(*first_output(s, corner)) &
                      (margin - 1);
        finish_vector(s, corner, tile, height, down, across);
    }
}

INLINE void map_tile(const step_t *s, struct tile_shape shape, point corner, local tile_t *tile)
{
    const bool whole =
        corner.at[RANK - 1] >= 0 &&
        corner.at[RANK - 1] + (index_t)shape.columns <= DIM(s, RANK - 1) &&
        corner.at[TRANSPOSED_AXIS] + (index_t)shape.height.value <= DIM(s, TRANSPOSED_AXIS);
    if (whole && shape.aligned_inputs)
        read_tile(s, shape, corner, tile, true, true);
    else if (whole)
        read_tile(s, shape, corner, tile, true, false);
    else
        read_tile(s, shape, corner, tile, false, false);
    BARRIER();
    /* With a constant margin the compiler knows where the tile's padding falls. */
    if (VECTOR_WIDTH >= 8 && shape.margin == 0)
        write_tile(s, shape, corner, tile, 0);
    else
        write_tile(s, shape, corner, tile, shape.margin);
}
#endif

KERNEL(GROUP) map_tiles(STEP_PARAMS(args), struct tile_shape shape)
{
    BIND_STEP(s, args);
    local tile_t tile;
    index_t number = get_group_id(0);
    const index_t left = divide(&number, shape.across) * shape.line_vectors.value * VECTOR_WIDTH;
    const index_t top = divide(&number, shape.down) * shape.height.value;
    point corner = unravel(s, ORIGIN, number, 0, RANK - 1, TRANSPOSED_AXIS);
    corner.at[TRANSPOSED_AXIS] = top;
    corner.at[RANK - 1] = left - shape.margin;
    map_tile(s, shape, corner, &tile);
}

#endif
