/* What the kernels of render/raster.cl share: their first parameters, their share of the work, the
 * keys of the depth buffer, and the pixels that a triangle covers in a row.
 *
 * Requires from "generated.h" GROUP, SHADED and EACH_INPUT, as render/raster.cl describes them. */
#ifndef RENDER_BIND_CL
#define RENDER_BIND_CL

#include "generated.h"

#include "kernels/render/coverage.h"
#include "kernels/render/scene.h"
#include "kernels/render/workspace.h"

#if !defined(GROUP) || !defined(SHADED) || !defined(EACH_INPUT)
#error "define GROUP, SHADED and EACH_INPUT first"
#endif

#define INPUT_PARAM(inputs, number) global const uchar *restrict inputs##_##number,
#define INPUT_POINTER(inputs, number) \
    inputs##_##number ? inputs##_##number + inputs##_offsets.bytes[number] : 0,

/* The parameters that every kernel starts with. `projected` has each vertex in clip space. It and
 * `frame_data` are NULL for a rasterize step, whose positions are in clip space already. */
#define SCENE_PARAMS(inputs, settings, projected, frame_data)              \
    EACH_INPUT(INPUT_PARAM, inputs)                                        \
    struct scene_offsets inputs##_offsets, struct scene_settings settings, \
        global struct vec4 *restrict projected, global struct frame *restrict frame_data

/* Declares `const struct scene *name` from those parameters. */
#define BIND_SCENE(name, inputs, settings, projected, frame)                                       \
    struct scene name##_bound = {settings, {EACH_INPUT(INPUT_POINTER, inputs)}, projected, frame}; \
    if (!SHADED)                                                                                   \
        name##_bound.clip = SCENE_ARRAY(&name##_bound, SCENE_POSITIONS, struct vec4);              \
    const struct scene *name = &name##_bound

/* Each work-group takes a contiguous share of the numbers below `count`. */
INLINE int share_start(int count, long group)
{
    const uint rounds = ((uint)count / GROUP + (uint)get_num_groups(0)) / (uint)get_num_groups(0);
    return min(group * rounds * GROUP, (long)count);
}

/* Loops over this work-item's numbers in its work-group's share. */
#define FOR_SHARE(i, count)                                     \
    for (int i = share_start(count, get_group_id(0)) + ITEM,    \
             i##_end = share_start(count, get_group_id(0) + 1); \
         i < i##_end; i += GROUP)

/* `nearest` is the depth buffer. It has a key for each sample, of which the lowest wins. A key's
 * upper half is the bits of a depth, which order as the depth does. Its lower half is the
 * complement of a triangle's number plus 1, so that the later triangle wins a tie. */
#define NOTHING_DRAWN ((ulong)as_uint(1.0F) << 32 | UINT_MAX)

INLINE ulong key_of(float depth, int id)
{
    return (ulong)as_uint(depth) << 32 | ~(uint)(id + 1);
}

INLINE float key_depth(ulong key)
{
    return as_float((uint)(key >> 32));
}

INLINE int key_id(ulong key)
{
    return (int)~(uint)key - 1;
}

/* Narrows a row's pixels, from x to y inclusive, to those inside an edge. */
INLINE int2 edge_narrow(int2 span, struct edge edge, int row)
{
    const long margin = edge_value(edge, 0, row) - edge.least;
    if (margin < 0 && edge.per_x <= 0)
        span.y = -1;
    else if (margin < 0)
        span.x = clamp((edge.per_x - 1 - margin) / edge.per_x, (long)span.x, (long)INT_MAX / 2);
    else if (edge.per_x < 0)
        span.y = min(margin / -edge.per_x, (long)span.y);
    return span;
}

/* The first and last pixel of a row that piece_covers accepts, however long and thin the piece. */
INLINE int2 piece_span(const struct fan_piece *piece, struct box box, int row)
{
    int2 span = (int2)(box.first_x, box.last_x);
    span = edge_narrow(span, piece->facing_a, row);
    span = edge_narrow(span, piece->facing_b, row);
    return edge_narrow(span, piece->facing_c, row);
}

#endif
