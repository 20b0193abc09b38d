/* A step's inputs as pointers, and what is worked out from them once for a frame. */
#ifndef RENDER_SCENE_H
#define RENDER_SCENE_H

#include "kernels/render/layout.h"
#include "kernels/render/settings.h"
#include "kernels/render/vector.h"

enum {
    BYTE_LEVELS = 256
};

struct frame {
    struct matrix model;
    struct cofactors normals;  /* to the world's space, but not to unit length */
    struct vec4 eye;           /* in the world; a direction, with w = 0, in a parallel projection */
    struct vec4 background;    /* linear, and multiplied by its alpha */
    float linear[BYTE_LEVELS]; /* of each sRGB byte */
    float least[BYTE_LEVELS];  /* the lowest linear value that rounds to each */
};

/* An absent input is NULL. */
struct scene {
    struct scene_settings settings;
    GLOBAL const void *inputs[SCENE_INPUTS];
    GLOBAL const struct vec4 *clip; /* each vertex in clip space */
    GLOBAL const struct frame *frame;
};

#define SCENE_ARRAY(scene, input, type) ((GLOBAL const type *)(scene)->inputs[input])

struct triangle {
    int a, b, c;
};

INLINE float srgb_to_linear(float x)
{
    return x <= 0.04045F ? x / 12.92F : pow((x + 0.055F) / 1.055F, 2.4F);
}

/* Red, green, blue and, with four channels, alpha. */
INLINE struct vec4 color_at(GLOBAL const float *rows, long row, int channels)
{
    GLOBAL const float *color = rows + row * channels;
    return (struct vec4){color[0], color[1], color[2], channels == 4 ? color[3] : 1};
}

INLINE struct vec4 premultiplied(struct vec4 color)
{
    const float alpha = saturated(color.w);
    return (struct vec4){saturated(color.x) * alpha, saturated(color.y) * alpha,
                         saturated(color.z) * alpha, alpha};
}

INLINE struct matrix scene_matrix(const struct scene *scene, enum scene_input input)
{
    return matrix_at(SCENE_ARRAY(scene, input, struct matrix));
}

INLINE struct vec4 scene_project(const struct scene *scene, int vertex)
{
    const struct vec3 at = vec3_at(SCENE_ARRAY(scene, SCENE_POSITIONS, float), vertex);
    struct vec4 point = {at.x, at.y, at.z, 1};
    point = matrix_apply(scene_matrix(scene, SCENE_MODEL), point);
    point = matrix_apply(scene_matrix(scene, SCENE_VIEW), point);
    return matrix_apply(scene_matrix(scene, SCENE_PROJECTION), point);
}

/* What the view matrix takes to the origin or, without perspective, to the direction of +z. */
INLINE struct vec4 scene_eye(const struct scene *scene)
{
    const struct matrix view = scene_matrix(scene, SCENE_VIEW);
    const struct cofactors inverse = matrix_cofactors(view);
    const bool parallel = vec3_largest(vec3_of(scene_matrix(scene, SCENE_PROJECTION).w)) == 0;
    const struct vec3 seen = {parallel ? 0 : -view.x.w, parallel ? 0 : -view.y.w,
                              parallel ? 1 : -view.z.w};
    const struct vec3 eye = vec3_scale(vec3_combine(seen, inverse.x, inverse.y, inverse.z),
                                       1 / vec3_dot(vec3_of(view.x), inverse.x));
    return (struct vec4){eye.x, eye.y, eye.z, parallel ? 0 : 1};
}

/* Does one of BYTE_LEVELS parts of the work, which may be done at the same time. */
INLINE void frame_fill(GLOBAL struct frame *frame, const struct scene *scene, int part)
{
    frame->linear[part] = srgb_to_linear((float)part / 255);
    frame->least[part] = srgb_to_linear(((float)part - 0.5F) / 255);
    if (part != 0)
        return;
    const struct matrix model = scene_matrix(scene, SCENE_MODEL);
    GLOBAL const float *given = SCENE_ARRAY(scene, SCENE_BACKGROUND, float);
    frame->model = model;
    frame->normals = matrix_cofactors(model);
    frame->eye = scene_eye(scene);
    frame->background = (struct vec4){0, 0, 0, 0};
    if (given)
        frame->background = premultiplied(color_at(given, 0, scene->settings.background_channels));
}

INLINE struct triangle scene_triangle(const struct scene *scene, int id)
{
    return SCENE_ARRAY(scene, SCENE_INDICES, struct triangle)[id];
}

INLINE GLOBAL const struct material *scene_material(const struct scene *scene, int id)
{
    GLOBAL const int *material_of = SCENE_ARRAY(scene, SCENE_MATERIAL_OF, int);
    const int row = material_of ? material_of[id] : 0;
    return SCENE_ARRAY(scene, SCENE_MATERIALS, struct material) +
           greater(0, lesser(row, scene->settings.n_materials - 1));
}

INLINE enum alpha_mode scene_alpha_mode(const struct scene *scene, int id)
{
    if (!scene->settings.may_mask && !scene->settings.may_blend)
        return ALPHA_OPAQUE;
    return (enum alpha_mode)(int)scene_material(scene, id)->alpha_mode;
}

#endif
