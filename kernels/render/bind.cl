/* What every rasterizing kernel starts with. The launcher defines EACH_INPUT, which lists the
 * numbers of the inputs, and GROUP. */

#define INPUT_PARAM(number) global const uchar *restrict input##number,
#define INPUT_POINTER(number) input##number ? input##number + offsets.bytes[number] : 0,

/* `projected` and `frame` are NULL for a rasterize step, whose positions are in clip space. */
#define SCENE_PARAMS                                                                 \
    EACH_INPUT(INPUT_PARAM)                                                          \
    struct scene_offsets offsets, struct scene_settings settings,                    \
        global struct vec4 *restrict projected, global struct frame *restrict frame, \
        global ulong *restrict nearest

#define BIND_SCENE                                                                  \
    struct scene bound = {settings, {EACH_INPUT(INPUT_POINTER)}, projected, frame}; \
    if (!SHADED)                                                                    \
        bound.clip = SCENE_ARRAY(&bound, SCENE_POSITIONS, struct vec4);             \
    const struct scene *scene = &bound

/* Each work-group takes a run of the numbers below `count`. */
INLINE int run_start(int count, long group)
{
    const uint rounds = ((uint)count / GROUP + (uint)get_num_groups(0)) / (uint)get_num_groups(0);
    return min(group * rounds * GROUP, (long)count);
}

#define FOR_SHARE(i, count)                                   \
    for (int i = run_start(count, get_group_id(0)) + ITEM,    \
             i##_end = run_start(count, get_group_id(0) + 1); \
         i < i##_end; i += GROUP)

/* `nearest` has a key for each sample, of which the lowest wins: the bits of a depth, which order
 * as it does, over the complement of a triangle's number, so that the later one wins a tie. */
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

/* Exactly the pixels of a row that piece_covers, however long and thin the piece. */
INLINE int2 piece_span(const struct piece *piece, struct box box, int row)
{
    int2 span = (int2)(box.first_x, box.last_x);
    span = edge_narrow(span, piece->facing_a, row);
    span = edge_narrow(span, piece->facing_b, row);
    return edge_narrow(span, piece->facing_c, row);
}
