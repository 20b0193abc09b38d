/* Sampling a texture, in linear colour. The v axis points up, as in OpenGL and OBJ files. */
#ifndef RENDER_TEXTURE_H
#define RENDER_TEXTURE_H

#include "kernels/render/scene.h"

struct uv {
    float u, v;
};

struct mip_level {
    GLOBAL const unsigned char *texels;
    GLOBAL const float *linear;
    int width, height, channels, wrap;
};

/* The finest level. Its bank is chosen among constant indices, which lets a GPU keep the scene in
 * registers. */
INLINE struct mip_level level_first(const struct scene *scene, struct texture texture)
{
    GLOBAL const unsigned char *bank = SCENE_ARRAY(scene, SCENE_FIRST_BANK, unsigned char);
    UNROLLED
    for (int i = 1; i < TEXTURE_BANKS; i++)
        bank = i == texture.bank ? SCENE_ARRAY(scene, SCENE_FIRST_BANK + i, unsigned char) : bank;
    return (struct mip_level){bank + texture.offset_bytes,
                              scene->frame->linear,
                              texture.width,
                              texture.height,
                              texture.channels,
                              texture.wrap};
}

/* The next coarser level; after the last, that one again. */
INLINE struct mip_level level_next(struct mip_level level)
{
    if (level.width > 1 || level.height > 1)
        level.texels += (long)level.width * level.height * level.channels;
    level.width = greater(level.width / 2, 1);
    level.height = greater(level.height / 2, 1);
    return level;
}

/* Brings a coordinate into 0..1 as `wrap` says, so that it fits an int when counted in texels. */
INLINE float coordinate_wrapped(float x, int wrap)
{
    if (wrap == WRAP_CLAMP)
        return saturated(x);
    if (wrap == WRAP_REPEAT)
        return saturated(x - floor(x));
    return saturated(1 - fabs(x - 2 * floor(x / 2) - 1));
}

/* `index` is from -1 to `size`. */
INLINE int index_wrapped(int index, int size, int wrap)
{
    if (index < 0)
        return wrap == WRAP_REPEAT ? size - 1 : 0;
    if (index >= size)
        return wrap == WRAP_REPEAT ? 0 : size - 1;
    return index;
}

INLINE struct vec4 level_texel(struct mip_level level, int x, int y)
{
    const long place = (long)index_wrapped(y, level.height, level.wrap) * level.width +
                       index_wrapped(x, level.width, level.wrap);
    GLOBAL const unsigned char *texel = level.texels + place * level.channels;
    const long spacing = level.channels >= 3 ? 1 : 0;
    const float alpha = level.channels & 1 ? 1 : (float)texel[level.channels - 1] * (1 / 255.0F);
    return (struct vec4){level.linear[texel[0]], level.linear[texel[spacing]],
                         level.linear[texel[2 * spacing]], alpha};
}

/* `at` is wrapped, and counts from the top. */
INLINE struct vec4 level_bilinear(struct mip_level level, struct uv at)
{
    const float x = at.u * (float)level.width - 0.5F, y = at.v * (float)level.height - 0.5F;
    const int left = (int)floor(x), top = (int)floor(y);
    const struct vec4 above =
        vec4_mix(level_texel(level, left, top), level_texel(level, left + 1, top), x - floor(x));
    const struct vec4 below = vec4_mix(level_texel(level, left, top + 1),
                                       level_texel(level, left + 1, top + 1), x - floor(x));
    return vec4_mix(above, below, y - floor(y));
}

/* The square of a step's length in texels. */
INLINE float level_footprint(struct mip_level level, struct uv step)
{
    const float across = step.u * (float)level.width, down = step.v * (float)level.height;
    return across * across + down * down;
}

/* Within 0.001 of the logarithm for x from 1 to 4. A polynomial, because the library's logarithm
 * differs between devices and the alpha test must not. */
INLINE float log_base4(float x)
{
    const float rest = (x < 2 ? x : x / 2) - 1;
    return ((x < 2 ? 0.0F : 1.0F) + rest * (1.4235F + rest * (-0.5878F + rest * 0.1643F))) / 2;
}

/* `per_x` and `per_y` are how `at` changes from one sample to the next. */
INLINE struct vec4 texture_sample(const struct scene *scene, struct texture texture, struct uv at,
                                  struct uv per_x, struct uv per_y)
{
    struct mip_level level = level_first(scene, texture);
    at =
        (struct uv){coordinate_wrapped(at.u, level.wrap), 1 - coordinate_wrapped(at.v, level.wrap)};
    if (texture.filter == FILTER_NEAREST)
        return level_texel(level, lesser((int)(at.u * (float)level.width), level.width - 1),
                           lesser((int)(at.v * (float)level.height), level.height - 1));
    float footprint = 1;
    if (texture.filter == FILTER_TRILINEAR)
        footprint =
            fmin(fmax(level_footprint(level, per_x), level_footprint(level, per_y)), 0x1p32F);
    while (footprint >= 4) {
        level = level_next(level);
        footprint /= 4;
    }
    const struct vec4 finer = level_bilinear(level, at);
    if (footprint <= 1)
        return finer;
    return vec4_mix(finer, level_bilinear(level_next(level), at), log_base4(footprint));
}

#endif
