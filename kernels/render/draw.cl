/* Finds the nearest triangle at each sample. An item draws a small triangle by itself. A large one
 * is cut into strips of STRIP_ROWS rows, which are dealt out evenly among lane groups of LANES
 * items, so the work follows the triangles, their rows and the samples that they cover.
 *
 * `totals` counts the large triangles in its upper half and their strips in its lower. One atomic
 * addition claims both, which leaves the list in the order of its strips with no scan.
 *
 * Requires from "generated.h" the constants that are checked below, as render/raster.cl describes
 * them. */
#ifndef RENDER_DRAW_CL
#define RENDER_DRAW_CL

#include "kernels/render/surface.h"
#include "render/bind.cl"

#if !defined(LANES) || !defined(STRIP_ROWS) || !defined(SMALL_TRIANGLE) || !defined(TRANSLUCENT)
#error "define LANES, STRIP_ROWS, SMALL_TRIANGLE and TRANSLUCENT first"
#endif

#define LANE_GROUP_ROWS (LANES < STRIP_ROWS ? LANES : STRIP_ROWS)
#define ROW_LANES (LANES / LANE_GROUP_ROWS)

INLINE void draw_sample(const struct scene *scene, global ulong *nearest,
                        const struct fan_piece *piece, int id, int x, int y)
{
#if TRANSLUCENT
    if (scene_alpha_mode(scene, id) == ALPHA_MASK && !passes_alpha_test(scene, id, x, y))
        return;
#endif
    atom_min(nearest + y * scene->settings.width + x, key_of(piece_depth(piece, x, y), id));
}

/* Clears the depth buffer, and for a render step fills `frame` and projects the vertices. */
KERNEL(GROUP)
begin(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
      global ulong *totals)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    if (get_global_id(0) == 0)
        *totals = 0;
    FOR_SHARE (sample, settings.width * settings.height)
        nearest[sample] = NOTHING_DRAWN;
#if SHADED
    FOR_SHARE (part, BYTE_LEVELS)
        frame_fill(frame, scene, part);
    FOR_SHARE (vertex, settings.n_vertices)
        projected[vertex] = scene_project(scene, vertex);
#endif
}

/* A triangle's strips, capped so that those of all triangles can be counted in 32 bits. */
INLINE int strip_count(const struct scene *scene, struct box box)
{
    return min((uint)(box.last_y - box.first_y) / STRIP_ROWS + 1,
               UINT_MAX / scene->settings.n_triangles);
}

INLINE void draw_small(const struct scene *scene, global ulong *nearest,
                       const struct fan_piece *piece, struct box box, int id)
{
    for (int y = box.first_y; y <= box.last_y; y++)
        for (int x = box.first_x; x <= box.last_x; x++)
            if (piece_covers(piece, x, y))
                draw_sample(scene, nearest, piece, id, x, y);
}

INLINE void bin_blended(global uint *bins, struct bin_shape shape, struct box box, int id)
{
    for (long band = box.first_y / shape.band_rows; band <= box.last_y / shape.band_rows; band++)
        atomic_or(bins + band * shape.band_words + id / BIN_WORD_BITS, 1U << id % BIN_WORD_BITS);
}

/* Draws the small triangles, lists the large ones, and bins those that blend. */
KERNEL(GROUP)
set_up(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
       global ulong *totals, global struct large_triangle *large, global uint *bins,
       struct bin_shape bin_shape)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    FOR_SHARE (id, settings.n_triangles) {
        struct outline outline;
        struct fan_piece piece;
        outline_init(&outline, scene, id);
        const struct box box = outline_box(&outline, scene);
        const int columns = box.last_x - box.first_x + 1, rows = box.last_y - box.first_y + 1;
        if (columns <= 0 || rows <= 0 ||
            (outline.count == 3 && !piece_init(&piece, &outline, 2, settings.cull)))
            continue;
        if (TRANSLUCENT && scene_alpha_mode(scene, id) == ALPHA_BLEND) {
            bin_blended(bins, bin_shape, box, id);
        } else if (outline.count == 3 && columns * rows <= SMALL_TRIANGLE) {
            draw_small(scene, nearest, &piece, box, id);
        } else {
            const ulong before = atom_add(totals, (1UL << 32) + strip_count(scene, box));
            large[before >> 32] = (struct large_triangle){id, (uint)before};
        }
    }
}

/* Draws this lane's share of strips `first` up to `end` of a piece's `count`. Where strip_count
 * was capped, the strips repeat down to the bottom of the box. */
INLINE void draw_strips(const struct scene *scene, global ulong *nearest,
                        const struct fan_piece *piece, struct box box, int id, int first, int end,
                        int count)
{
    const int lane = ITEM % LANES;
    for (int top = box.first_y; top <= box.last_y; top += count * STRIP_ROWS) {
        const int last_y = min(box.last_y, top + end * STRIP_ROWS - 1);
        for (int y = top + first * STRIP_ROWS + lane / ROW_LANES; y <= last_y;
             y += LANE_GROUP_ROWS) {
            const int2 span = piece_span(piece, box, y);
            for (int x = span.x + lane % ROW_LANES; x <= span.y; x += ROW_LANES)
                draw_sample(scene, nearest, piece, id, x, y);
        }
    }
}

/* Finds the entry of `large` to which a strip belongs. */
INLINE int find_large(global const struct large_triangle *large, int count, uint strip)
{
    int low = 0;
    for (int high = count; high - low > 1;) {
        const int middle = low + (high - low) / 2;
        if (large[middle].first_strip <= strip)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Each lane group draws an equal share of the strips of the listed triangles. */
KERNEL(GROUP)
draw_large(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
           global const ulong *restrict totals, global const struct large_triangle *restrict large)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    const uint n_strips = (uint)*totals;
    const ulong share = n_strips / (uint)(get_global_size(0) / LANES) + 1;
    const ulong begin = get_global_id(0) / LANES * share, end = min(begin + share, (ulong)n_strips);
    if (begin >= end)
        return;
    int entry = find_large(large, *totals >> 32, begin);
    for (uint strip = begin; strip < end; entry++) {
        const struct large_triangle triangle = large[entry];
        struct outline outline;
        struct fan_piece piece;
        outline_init(&outline, scene, triangle.id);
        const struct box box = outline_box(&outline, scene);
        const int count = strip_count(scene, box);
        const int stop = min(end - triangle.first_strip, (ulong)count);
        for (int last = 2; last < outline.count; last++)
            if (piece_init(&piece, &outline, last, settings.cull))
                draw_strips(scene, nearest, &piece, box, triangle.id, strip - triangle.first_strip,
                            stop, count);
        strip = triangle.first_strip + count;
    }
}

#endif
