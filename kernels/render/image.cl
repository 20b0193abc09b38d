/* The last kernels of a render step. Each sample is shaded once, for its nearest triangle. Only a
 * scene that may blend keeps its samples' colours in memory.
 *
 * Requires from "generated.h" the constants that are checked below, as render/raster.cl describes
 * them. */
#ifndef RENDER_IMAGE_CL
#define RENDER_IMAGE_CL

#include "kernels/render/shading.h"
#include "render/bind.cl"

#if !defined(LANES) || !defined(TRANSLUCENT) || !defined(ON_NVIDIA)
#error "define LANES, TRANSLUCENT and ON_NVIDIA first"
#endif

INLINE struct vec4 shade_nearest(const struct scene *scene, global const ulong *nearest, int x,
                                 int y)
{
    return sample_shade(scene, key_id(nearest[y * scene->settings.width + x]), x, y);
}

/* `colors` is NULL if the samples are yet to be shaded. */
KERNEL(GROUP)
write_image(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
            global const struct vec4 *restrict colors, global uchar4 *restrict image)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    const int side = settings.supersample, width = settings.width / side;
    FOR_SHARE (place, width * (settings.height / side)) {
        const int left = place % width * side, top = place / width * side;
        struct vec4 sum = {0, 0, 0, 0};
        for (int y = top; y < top + side; y++)
            for (int x = left; x < left + side; x++)
                sum = vec4_add(sum, TRANSLUCENT && colors ? colors[y * settings.width + x]
                                                          : shade_nearest(scene, nearest, x, y));
        const struct pixel pixel = pixel_of(scene, sum);
        image[place] = (uchar4)(pixel.red, pixel.green, pixel.blue, pixel.alpha);
    }
}

#if TRANSLUCENT
KERNEL(GROUP)
shade_samples(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
              global struct vec4 *restrict colors)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    FOR_SHARE (sample, settings.width * settings.height)
        colors[sample] =
            shade_nearest(scene, nearest, sample % settings.width, sample / settings.width);
}

/* NVIDIA's compiler hangs if shading is inlined into the loops of `blend`, and Oclgrind cannot run
 * it as a call. */
#if ON_NVIDIA
#define BLEND_LINKAGE static __attribute__((noinline))
#else
#define BLEND_LINKAGE INLINE
#endif

BLEND_LINKAGE struct vec4 shade_blended(const struct scene *scene, int id, int x, int y)
{
    return sample_shade(scene, id, x, y);
}

/* `nearest` and `colors` start at row y. */
INLINE void blend_row(const struct scene *scene, global const ulong *nearest,
                      global struct vec4 *colors, int id, int y)
{
    struct outline outline;
    struct fan_piece piece;
    outline_init(&outline, scene, id);
    const struct box box = outline_box(&outline, scene);
    for (int last = 2; last < outline.count && y >= box.first_y && y <= box.last_y; last++) {
        if (!piece_init(&piece, &outline, last, scene->settings.cull))
            continue;
        const int2 span = piece_span(&piece, box, y);
        for (int x = span.x + ((ITEM - span.x) & (LANES - 1)); x <= span.y; x += LANES)
            if (piece_depth(&piece, x, y) <= key_depth(nearest[x]))
                colors[x] = sample_over(shade_blended(scene, id, x, y), colors[x]);
    }
}

/* A lane group takes a row, and each lane owns every LANES-th sample of it. Each lane goes through
 * the band's bin in draw order, so any number of layers blend with no sorting and no barrier. */
KERNEL(GROUP)
blend(SCENE_PARAMS(inputs, settings, projected, frame), global ulong *restrict nearest,
      global struct vec4 *restrict colors, global const uint *restrict bins,
      struct bin_shape bin_shape)
{
    BIND_SCENE(scene, inputs, settings, projected, frame);
    const int y = get_global_id(0) / LANES, row = y * settings.width;
    if (y >= settings.height)
        return;
    global const uint *bin = bins + (long)(y / bin_shape.band_rows) * bin_shape.band_words;
    for (int word = 0; word < bin_shape.band_words; word++)
        for (uint bits = bin[word]; bits; bits &= bits - 1)
            blend_row(scene, nearest + row, colors + row,
                      word * BIN_WORD_BITS + popcount(~bits & (bits - 1)), y);
}
#endif

#endif
