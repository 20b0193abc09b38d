/* Lighting, in the world's space, and the way from samples to pixels. A sample's colour is linear
 * and multiplied by its alpha. */
#ifndef RENDER_SHADING_H
#define RENDER_SHADING_H

#include "kernels/render/surface.h"

struct surface {
    struct vec3 position, normal, to_eye;
};

/* Light as it reaches a point. */
struct ray {
    struct vec3 color, to_light;
};

struct pixel {
    unsigned char red, green, blue, alpha;
};

/* The normal is that of the side which the eye sees, whichever way the triangle is wound. */
INLINE struct surface surface_of(const struct scene *scene, const struct fragment *fragment)
{
    GLOBAL const struct frame *frame = scene->frame;
    GLOBAL const float *positions = SCENE_ARRAY(scene, SCENE_POSITIONS, float);
    GLOBAL const float *normals = SCENE_ARRAY(scene, SCENE_NORMALS, float);
    const struct vec3 at = fragment_vector(fragment, positions);
    const struct vec3 position =
        vec3_of(matrix_apply(frame->model, (struct vec4){at.x, at.y, at.z, 1}));
    const struct vec3 to_eye =
        vec3_unit(vec3_subtract(vec3_of(frame->eye), vec3_scale(position, frame->eye.w)));

    const struct vec3 a = vec3_at(positions, fragment->triangle.a);
    const struct vec3 flat = vec3_cross(vec3_subtract(vec3_at(positions, fragment->triangle.b), a),
                                        vec3_subtract(vec3_at(positions, fragment->triangle.c), a));
    const struct vec3 face = cofactors_apply(frame->normals, flat);
    const struct vec3 normal = vec3_unit(
        normals ? cofactors_apply(frame->normals, fragment_vector(fragment, normals)) : face);
    const bool behind = (vec3_dot(face, normal) < 0) != (vec3_dot(face, to_eye) < 0);
    return (struct surface){position, vec3_scale(normal, behind ? -1 : 1), to_eye};
}

INLINE float cone_share(GLOBAL const struct light *light, struct vec3 to_light)
{
    const float cosine = -vec3_dot(to_light, vec3_unit(light->direction));
    return saturated((cosine - light->outer_cosine) /
                     fmax(light->inner_cosine - light->outer_cosine, 1e-4F));
}

/* The ray from any light but an ambient one. */
INLINE struct ray light_ray(GLOBAL const struct light *light, struct vec3 position)
{
    if (light->kind == LIGHT_DIRECTIONAL)
        return (struct ray){vec3_scale(light->color, light->intensity),
                            vec3_scale(vec3_unit(light->direction), -1)};
    const struct vec3 path = vec3_subtract(light->position, position), to_light = vec3_unit(path);
    const float range = vec3_dot(path, to_light);
    float share = 1 / vec3_dot(light->attenuation, (struct vec3){1, range, range * range});
    if (light->kind == LIGHT_SPOT)
        share *= cone_share(light, to_light);
    return (struct ray){vec3_scale(light->color, light->intensity * share), to_light};
}

INLINE struct vec3 light_reflected(GLOBAL const struct light *light, const struct surface *surface,
                                   GLOBAL const struct material *material, struct vec3 color)
{
    if (light->kind == LIGHT_AMBIENT)
        return vec3_multiply(color, vec3_scale(light->color, light->intensity));
    const struct ray ray = light_ray(light, surface->position);
    const float facing = saturated(vec3_dot(surface->normal, ray.to_light));
    struct vec3 share = vec3_scale(color, facing);
    if (material->shading == SHADING_BLINN_PHONG && facing > 0) {
        const struct vec3 halfway = vec3_unit(vec3_add(ray.to_light, surface->to_eye));
        const float gloss = pow(saturated(vec3_dot(surface->normal, halfway)), material->shininess);
        share = vec3_add(share, vec3_scale(material->specular, gloss));
    }
    return vec3_multiply(share, ray.color);
}

INLINE struct vec3 fragment_lit(const struct scene *scene, const struct fragment *fragment,
                                struct vec3 color)
{
    GLOBAL const struct light *lights = SCENE_ARRAY(scene, SCENE_LIGHTS, struct light);
    const struct surface surface = surface_of(scene, fragment);
    struct vec3 total = {0, 0, 0};
    for (int i = 0; i < scene->settings.n_lights; i++)
        total = vec3_add(total, light_reflected(&lights[i], &surface, fragment->material, color));
    return total;
}

/* What triangle `id` shows at a sample; the background for -1. */
INLINE struct vec4 sample_shade(const struct scene *scene, int id, int x, int y)
{
    if (id < 0)
        return scene->frame->background;
    const struct fragment fragment = fragment_at(scene, id, x, y);
    const struct vec4 color = fragment_color(scene, &fragment);
    struct vec3 shown = vec3_of(color);
    if (scene->settings.present >> SCENE_LIGHTS & 1 && fragment.material->shading != SHADING_UNLIT)
        shown = fragment_lit(scene, &fragment, shown);
    const float alpha = fragment.material->alpha_mode == ALPHA_BLEND ? color.w : 1;
    return premultiplied((struct vec4){shown.x, shown.y, shown.z, alpha});
}

INLINE struct vec4 sample_over(struct vec4 front, struct vec4 back)
{
    return vec4_add(front, vec4_scale(back, 1 - front.w));
}

/* Encodes by a binary search, because pow would take half of a frame's time on a CPU. */
INLINE unsigned char srgb_byte(GLOBAL const struct frame *frame, float linear)
{
    int byte = 0;
    UNROLLED
    for (int bit = BYTE_LEVELS / 2; bit > 0; bit /= 2)
        byte += linear >= frame->least[byte + bit] ? bit : 0;
    return (unsigned char)byte;
}

/* The mean of a pixel's samples, given their sum: in sRGB, and not multiplied by alpha. */
INLINE struct pixel pixel_of(const struct scene *scene, struct vec4 sum)
{
    if (sum.w == 0)
        return (struct pixel){0, 0, 0, 0};
    const int side = scene->settings.supersample;
    const struct vec3 color = vec3_scale(vec3_of(sum), 1 / sum.w);
    return (struct pixel){srgb_byte(scene->frame, color.x), srgb_byte(scene->frame, color.y),
                          srgb_byte(scene->frame, color.z),
                          (unsigned char)rint(saturated(sum.w / (float)(side * side)) * 255)};
}

#endif
