/* From a triangle in clip space to its outline on the screen: clipped, and snapped to the grid of
 * sub-pixels. Triangles that share an edge get the same points along it. */
#ifndef RENDER_CLIP_H
#define RENDER_CLIP_H

#include "kernels/render/scene.h"

enum {
    SUBPIXELS = 16,
    /* The sides are clipped this many half-screens from the centre: so far out that an edge is
     * seldom moved, and near enough for its function to fit 64 bits. */
    GUARD_BAND = 1024,
    CLIP_PLANES = 6,
    MAX_CORNERS = 3 + CLIP_PLANES,
};

struct polygon {
    int count;
    struct vec4 points[MAX_CORNERS];
};

struct corner {
    int x, y; /* in sub-pixels from the top left */
    float depth;
};

struct outline {
    int count; /* below 3 if there is nothing to draw */
    struct corner corners[MAX_CORNERS];
};

/* The distance is negative outside. The planes are near, far, left, right, bottom and top. */
INLINE float plane_distance(struct vec4 point, int plane)
{
    const float coordinate = plane < 2 ? point.z : plane < 4 ? point.x : point.y;
    return (plane < 2 ? point.w : GUARD_BAND * point.w) + (plane & 1 ? -coordinate : coordinate);
}

/* Interpolates from the inside out, so that an edge is cut at one point whichever way it runs. The
 * point is then put exactly on the plane, which rounding misses by far on a huge triangle. */
INLINE struct vec4 plane_crossing(struct vec4 inside, struct vec4 outside, int plane)
{
    const float distance = plane_distance(inside, plane);
    struct vec4 point =
        vec4_mix(inside, outside, distance / (distance - plane_distance(outside, plane)));
    const float limit = plane & 1 ? point.w : -point.w;
    if (plane < 2)
        point.z = limit;
    else if (plane < 4)
        point.x = GUARD_BAND * limit;
    else
        point.y = GUARD_BAND * limit;
    return point;
}

/* Drops a point for which there is no room. That happens only if rounding has made the polygon
 * concave. */
INLINE void polygon_add(struct polygon *polygon, struct vec4 point)
{
    if (polygon->count < MAX_CORNERS)
        polygon->points[polygon->count++] = point;
}

/* Sutherland and Hodgman's method. */
INLINE void polygon_clip(struct polygon *polygon, int plane)
{
    const struct polygon old = *polygon;
    polygon->count = 0;
    for (int i = 0; i < old.count; i++) {
        const struct vec4 from = old.points[i], to = old.points[i + 1 < old.count ? i + 1 : 0];
        const bool inside = plane_distance(from, plane) >= 0;
        if (inside)
            polygon_add(polygon, from);
        if (inside != (plane_distance(to, plane) >= 0))
            polygon_add(polygon, plane_crossing(inside ? from : to, inside ? to : from, plane));
    }
}

INLINE bool point_is_finite(struct vec4 point)
{
    return isfinite(point.x) && isfinite(point.y) && isfinite(point.z) && isfinite(point.w);
}

INLINE bool point_needs_no_clipping(struct vec4 point)
{
    return fabs(point.z) <= point.w && fmax(fabs(point.x), fabs(point.y)) <= GUARD_BAND * point.w;
}

/* The same point of the screen, with coordinates whose distances cannot overflow. */
INLINE struct vec4 point_tamed(struct vec4 point)
{
    const bool huge = fmax(vec3_largest(vec3_of(point)), fabs(point.w)) > 0x1p100F;
    return huge ? vec4_scale(point, 0x1p-28F) : point;
}

/* Rounds a coordinate to sub-pixels from the centre of a side of `size` pixels. */
INLINE int snapped(float coordinate, float w, int size)
{
    const float limit = GUARD_BAND;
    return (int)rint(fmin(fmax(coordinate / w, -limit), limit) * ((float)size * SUBPIXELS / 2));
}

/* Leaves out a point at the eye, which has no place on the screen. */
INLINE void outline_add(struct outline *outline, struct vec4 point, int width, int height)
{
    if (point.w > 0)
        outline->corners[outline->count++] =
            (struct corner){width * SUBPIXELS / 2 + snapped(point.x, point.w, width),
                            height * SUBPIXELS / 2 - snapped(point.y, point.w, height),
                            saturated(point.z / point.w * 0.5F + 0.5F)};
}

INLINE void outline_add_clipped(struct outline *outline, struct vec4 a, struct vec4 b,
                                struct vec4 c, int width, int height)
{
    struct polygon polygon = {3, {point_tamed(a), point_tamed(b), point_tamed(c)}};
    for (int plane = 0; plane < CLIP_PLANES; plane++)
        polygon_clip(&polygon, plane);
    for (int i = 0; i < polygon.count; i++)
        outline_add(outline, polygon.points[i], width, height);
}

INLINE void outline_init(struct outline *outline, const struct scene *scene, int id)
{
    const struct triangle triangle = scene_triangle(scene, id);
    const int width = scene->settings.width, height = scene->settings.height;
    outline->count = 0;
    if (lesser(lesser(triangle.a, triangle.b), triangle.c) < 0 ||
        greater(greater(triangle.a, triangle.b), triangle.c) >= scene->settings.n_vertices)
        return;
    const struct vec4 a = scene->clip[triangle.a], b = scene->clip[triangle.b],
                      c = scene->clip[triangle.c];
    if (!point_is_finite(a) || !point_is_finite(b) || !point_is_finite(c))
        return;
    if (point_needs_no_clipping(a) && point_needs_no_clipping(b) && point_needs_no_clipping(c)) {
        outline_add(outline, a, width, height);
        outline_add(outline, b, width, height);
        outline_add(outline, c, width, height);
    } else {
        outline_add_clipped(outline, a, b, c, width, height);
    }
}

#endif
