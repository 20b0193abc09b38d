/* Which pixels an outline covers, and how deep. An outline is drawn as a fan of pieces, whose edges
 * are exact integer functions of a pixel's centre. */
#ifndef RENDER_COVERAGE_H
#define RENDER_COVERAGE_H

#include "kernels/render/clip.h"

/* The bounds are inclusive, so a box is empty where a last is below its first. */
struct box {
    int first_x, last_x, first_y, last_y;
};

/* An edge function, which is linear in a pixel's coordinates and grows towards the inside. */
struct edge {
    long at_origin, per_x, per_y;
    int least; /* the lowest value inside: 0 on a top or left edge, else 1 */
};

/* One triangle of the fan. Each edge is named for the corner opposite it. */
struct fan_piece {
    struct edge facing_a, facing_b, facing_c;
    float depth_a, depth_per_b, depth_per_c;
};

/* The pixels whose centres may be covered. A shift rounds down, as a division would not. */
INLINE struct box outline_box(const struct outline *outline, const struct scene *scene)
{
    if (outline->count < 3)
        return (struct box){0, -1, 0, -1};
    const struct corner first = outline->corners[0];
    struct box box = {first.x, first.x, first.y, first.y};
    for (int i = 1; i < outline->count; i++) {
        const struct corner corner = outline->corners[i];
        box = (struct box){lesser(box.first_x, corner.x), greater(box.last_x, corner.x),
                           lesser(box.first_y, corner.y), greater(box.last_y, corner.y)};
    }
    const int centre = SUBPIXELS / 2, shift = 4;
    return (struct box){greater((box.first_x + centre - 1) >> shift, 0),
                        lesser((box.last_x - centre) >> shift, scene->settings.width - 1),
                        greater((box.first_y + centre - 1) >> shift, 0),
                        lesser((box.last_y - centre) >> shift, scene->settings.height - 1)};
}

/* The function of one edge of a piece that runs clockwise. */
INLINE struct edge edge_between(struct corner from, struct corner to)
{
    const long across = to.x - from.x, down = to.y - from.y;
    const int centre = SUBPIXELS / 2;
    return (struct edge){across * (centre - from.y) - down * (centre - from.x), -down * SUBPIXELS,
                         across * SUBPIXELS, down < 0 || (down == 0 && across > 0) ? 0 : 1};
}

INLINE long edge_value(struct edge edge, int x, int y)
{
    return edge.at_origin + edge.per_x * x + edge.per_y * y;
}

/* Makes the piece that ends at corner `last`, from 2 up. False if it is culled or has no area. */
INLINE bool piece_init(struct fan_piece *piece, const struct outline *outline, int last, int cull)
{
    const struct corner a = outline->corners[0], p = outline->corners[last - 1],
                        q = outline->corners[last];
    const long area = (long)(p.x - a.x) * (q.y - a.y) - (long)(p.y - a.y) * (q.x - a.x);
    if (area == 0 || cull == (area > 0 ? CULL_BACK : CULL_FRONT))
        return false;
    const struct corner b = area > 0 ? p : q, c = area > 0 ? q : p;
    const float size = fabs((float)area);
    *piece = (struct fan_piece){edge_between(b, c),         edge_between(c, a),
                                edge_between(a, b),         a.depth,
                                (b.depth - a.depth) / size, (c.depth - a.depth) / size};
    return true;
}

INLINE bool piece_covers(const struct fan_piece *piece, int x, int y)
{
    return edge_value(piece->facing_a, x, y) >= piece->facing_a.least &&
           edge_value(piece->facing_b, x, y) >= piece->facing_b.least &&
           edge_value(piece->facing_c, x, y) >= piece->facing_c.least;
}

INLINE float piece_depth(const struct fan_piece *piece, int x, int y)
{
    return saturated(piece->depth_a +
                     ((float)edge_value(piece->facing_b, x, y) * piece->depth_per_b +
                      (float)edge_value(piece->facing_c, x, y) * piece->depth_per_c));
}

#endif
