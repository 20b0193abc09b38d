/* A triangle's attributes at one sample, corrected for perspective. They come from the corners in
 * clip space (Olano and Greer's homogeneous form), so clipping does not concern them. */
#ifndef RENDER_SURFACE_H
#define RENDER_SURFACE_H

#include "kernels/render/texture.h"

struct fragment {
    struct triangle triangle;
    GLOBAL const struct material *material;
    struct vec3 weights;      /* of the corners */
    struct vec3 per_x, per_y; /* how they change from one sample to the next */
};

/* The derivative of `raw / total`, given that of `raw`. */
INLINE struct vec3 weights_slope(struct vec3 weights, struct vec3 raw_slope, float by)
{
    const float total_slope = raw_slope.x + raw_slope.y + raw_slope.z;
    return vec3_scale(vec3_subtract(raw_slope, vec3_scale(weights, total_slope)), by);
}

/* Clamps weights to the triangle. Snapping lets a sample lie just outside its triangle, and far
 * outside a sliver. */
INLINE struct vec3 weights_inside(struct vec3 weights)
{
    weights = (struct vec3){saturated(weights.x), saturated(weights.y), saturated(weights.z)};
    const float total = weights.x + weights.y + weights.z;
    return total > 0 ? vec3_scale(weights, 1 / total) : (struct vec3){1, 0, 0};
}

INLINE struct fragment fragment_at(const struct scene *scene, int id, int x, int y)
{
    const struct triangle triangle = scene_triangle(scene, id);
    const struct vec4 a = scene->clip[triangle.a], b = scene->clip[triangle.b],
                      c = scene->clip[triangle.c];
    const float step_x = 2 / (float)scene->settings.width;
    const float step_y = -2 / (float)scene->settings.height;
    struct vec3 ws = {a.w, b.w, c.w};
    struct vec3 xs =
        vec3_subtract((struct vec3){a.x, b.x, c.x}, vec3_scale(ws, ((float)x + 0.5F) * step_x - 1));
    struct vec3 ys =
        vec3_subtract((struct vec3){a.y, b.y, c.y}, vec3_scale(ws, ((float)y + 0.5F) * step_y + 1));
    /* Keeps the products of a huge or tiny triangle in range. */
    const float scale = 1 / fmax(vec3_largest(xs), vec3_largest(ys));
    xs = vec3_scale(xs, scale);
    ys = vec3_scale(ys, scale);
    ws = vec3_scale(ws, scale);

    const struct vec3 raw = vec3_cross(xs, ys);
    const float by = 1 / (raw.x + raw.y + raw.z);
    const struct vec3 weights = vec3_scale(raw, by);
    return (struct fragment){triangle, scene_material(scene, id), weights_inside(weights),
                             weights_slope(weights, vec3_cross(ys, ws), by * step_x),
                             weights_slope(weights, vec3_cross(ws, xs), by * step_y)};
}

INLINE struct vec3 fragment_vector(const struct fragment *fragment, GLOBAL const float *rows)
{
    const struct triangle triangle = fragment->triangle;
    return vec3_combine(fragment->weights, vec3_at(rows, triangle.a), vec3_at(rows, triangle.b),
                        vec3_at(rows, triangle.c));
}

/* Interpolates from the first corner, so that a colour which all three share comes out exactly. */
INLINE struct vec4 fragment_vertex_color(const struct scene *scene, const struct fragment *fragment)
{
    GLOBAL const float *rows = SCENE_ARRAY(scene, SCENE_COLORS, float);
    const int channels = scene->settings.color_channels;
    const struct vec4 a = color_at(rows, fragment->triangle.a, channels), back = vec4_scale(a, -1);
    const struct vec4 to_b = vec4_add(color_at(rows, fragment->triangle.b, channels), back);
    const struct vec4 to_c = vec4_add(color_at(rows, fragment->triangle.c, channels), back);
    return vec4_add(
        a, vec4_add(vec4_scale(to_b, fragment->weights.y), vec4_scale(to_c, fragment->weights.z)));
}

INLINE struct uv uv_combine(struct vec3 weights, struct vec3 us, struct vec3 vs)
{
    return (struct uv){vec3_dot(weights, us), vec3_dot(weights, vs)};
}

INLINE struct vec4 fragment_texel(const struct scene *scene, const struct fragment *fragment,
                                  struct texture texture)
{
    GLOBAL const struct uv *rows = SCENE_ARRAY(scene, SCENE_UVS, struct uv);
    const struct triangle triangle = fragment->triangle;
    const struct uv a = rows[triangle.a], b = rows[triangle.b], c = rows[triangle.c];
    const struct vec3 us = {a.u, b.u, c.u}, vs = {a.v, b.v, c.v};
    return texture_sample(scene, texture, uv_combine(fragment->weights, us, vs),
                          uv_combine(fragment->per_x, us, vs), uv_combine(fragment->per_y, us, vs));
}

/* Before lighting: the product of the material's, the vertices' and the texture's colours. */
INLINE struct vec4 fragment_color(const struct scene *scene, const struct fragment *fragment)
{
    struct vec4 color = fragment->material->color;
    const float texture = fragment->material->texture;
    if (scene->inputs[SCENE_COLORS])
        color = vec4_multiply(color, fragment_vertex_color(scene, fragment));
    if (texture >= 0 && texture < (float)scene->settings.n_textures) {
        GLOBAL const struct texture *textures = SCENE_ARRAY(scene, SCENE_TEXTURES, struct texture);
        color = vec4_multiply(color, fragment_texel(scene, fragment, textures[(int)texture]));
    }
    return color;
}

INLINE bool passes_alpha_test(const struct scene *scene, int id, int x, int y)
{
    const struct fragment fragment = fragment_at(scene, id, x, y);
    return fragment_color(scene, &fragment).w >= fragment.material->alpha_cutoff;
}

#endif
