/* A scene's textures, and mipmaps. A mip chain is u8[2, height, width, channels]: the image, then
 * its smaller levels end to end, which always fit in as much room again. */
#include <inttypes.h>

#include "builtins/image/image.h"
#include "builtins/render/render.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

enum {
    CHAIN_RANK = IMAGE_RANK + 1,
    MAX_CHANNELS = 4,
    MAX_TEXTURE_SIDE = 32768,
    MAX_LEVELS = 16,
};

static const char *const filter_names[] = {"bilinear", "nearest", "trilinear", NULL};
static const char *const wrap_names[] = {"repeat", "clamp", "mirror", NULL};

static bool is_chain(const struct node *texels)
{
    return texels->shape.rank == CHAIN_RANK && texels->shape.dims[0] == 2;
}

/* The height, width and channels of an image or a chain. */
static const int64_t *texture_dims(const struct node *texels)
{
    return &texels->shape.dims[texels->shape.rank - IMAGE_RANK];
}

/* A u8 image with three axes, or a chain. */
static struct node *object_to_texels(struct graph *g, struct object object, const char *what)
{
    struct tensor x = object_to_array(g, object, what);
    if (!is_chain(x.planes[0]))
        x = image_from_tensor(g, x, what);
    if (x.dtype.id != TYPE_U8 && x.dtype.id != TYPE_U16)
        graph_fail(g, E_TYPE, "%s must be u8 or u16, not %s", what, dtype_name(x.dtype).text);
    const int64_t *dims = texture_dims(tensor_data(x));
    if (tensor_size(x) == 0 || dims[AXIS_CHANNEL] > MAX_CHANNELS ||
        MAX(dims[AXIS_ROW], dims[AXIS_COLUMN]) > MAX_TEXTURE_SIDE)
        graph_fail(g, E_SHAPE, "%s must have sides of 1 to %d and 1 to 4 channels, not be %s", what,
                   MAX_TEXTURE_SIDE, shape_text(tensor_shape(x)).text);
    struct node *texels = without_nulls(g, x, what);
    return x.dtype.id == TYPE_U8 ? texels
                                 : node_cast(g, node_binary_int(g, OP_SHR, texels, 8), TYPE_U8);
}

/* Each new texel is the mean of the area that it covers: two old ones, or parts of three. */
static struct node *halve(struct graph *g, struct node *image, int axis)
{
    int64_t size = image->shape.dims[axis], half = size / 2;
    if (size == 1)
        return image;
    struct node *first = node_slice(g, image, axis, 0, half, 2);
    struct node *second = node_slice(g, image, axis, 1, half, 2);
    if (size % 2 == 0)
        return node_binary_int(g, OP_DIV, node_binary(g, OP_ADD, first, second), 2);
    struct node *index = node_cast(g, image_ramp(g, IMAGE_RANK, axis, half), TYPE_F32);
    struct node *rest = node_binary(g, OP_SUB, node_integer(g, TYPE_F32, half), index);
    struct node *third = node_binary(g, OP_MUL, node_slice(g, image, axis, 2, half, 2),
                                     node_binary_int(g, OP_ADD, index, 1));
    struct node *sum = node_binary(g, OP_ADD, node_binary(g, OP_MUL, first, rest),
                                   node_binary_int(g, OP_MUL, second, half));
    return node_binary_int(g, OP_DIV, node_binary(g, OP_ADD, sum, third), size);
}

static struct node *flattened(struct graph *g, struct node *node)
{
    return node_reshape(g, node, &(struct shape){1, {node->count}});
}

/* Each level is realized, so that they share kernels rather than fuse into ever larger ones. */
static struct node *make_chain(struct graph *g, struct node *image)
{
    struct node *parts[MAX_LEVELS + 1] = {flattened(g, image)};
    struct node *level = color_to_linear(g, node_pin(g, image, g->device));
    int n_parts = 1;
    int64_t room = image->count;
    while (level->count > image->shape.dims[AXIS_CHANNEL]) {
        graph_realize(g, &level, 1);
        level = halve(g, halve(g, level, AXIS_COLUMN), AXIS_ROW);
        parts[n_parts++] = flattened(g, color_from_linear(g, level));
        room -= level->count;
    }
    parts[n_parts++] = node_broadcast(g, node_integer(g, TYPE_U8, 0), &(struct shape){1, {room}});
    struct shape shape = image->shape;
    shape_insert_axis(g, &shape, 0, 2);
    return node_reshape(g, node_concatenate(g, parts, n_parts, 0), &shape);
}

struct object trace_mipmaps(struct graph *g, const struct builtin_call *call)
{
    struct node *texels = object_to_texels(g, call->args[0], "mipmaps' image");
    return object_tensor(tensor_of(is_chain(texels) ? texels : make_chain(g, texels)));
}

/* One string serves every texture, and a list has one for each. */
static struct object setting_of(struct graph *g, struct object given, int index, int count,
                                const char *what)
{
    if (!object_is_sequence(given))
        return given;
    if (given.list.count != count)
        graph_fail(g, E_SHAPE, "%s has %d items for %d textures", what, given.list.count, count);
    return given.list.items[index];
}

/* Textures beyond the number of banks are copied into the last one. */
static void fill_banks(struct graph *g, struct scene_draft *scene, struct texture *textures,
                       struct node **texels, int count)
{
    const int last = TEXTURE_BANKS - 1;
    int64_t offset_bytes = 0;
    for (int i = 0; i < count; i++) {
        if (offset_bytes > INT32_MAX)
            graph_fail(g, E_LIMIT, "render's textures after the first %d take more than 2 GiB",
                       last);
        textures[i].bank = MIN(i, last);
        textures[i].offset_bytes = (int)offset_bytes;
        texels[i] = flattened(g, texels[i]);
        if (i < last)
            scene->inputs[SCENE_FIRST_BANK + i] = texels[i];
        else
            offset_bytes += texels[i]->count;
    }
    if (count > last)
        scene->inputs[SCENE_FIRST_BANK + last] =
            node_concatenate(g, texels + last, count - last, 0);
}

void scene_add_textures(struct graph *g, struct scene_draft *scene, struct object textures,
                        struct object filters, struct object wraps)
{
    struct list given = object_is_given(textures) ? object_items(&textures) : (struct list){0};
    if (given.count == 0)
        return;
    if (!scene->inputs[SCENE_UVS])
        graph_fail(g, E_INVALID, "render has textures, but its vertices have no column \"uv\"");
    struct texture *rows = GRAPH_NEW(g, struct texture, given.count);
    struct node **texels = GRAPH_NEW(g, struct node *, given.count);
    for (int i = 0; i < given.count; i++) {
        struct object filter = setting_of(g, filters, i, given.count, "render's filter");
        struct object wrap = setting_of(g, wraps, i, given.count, "render's wrap");
        texels[i] = object_to_texels(g, given.items[i], "a texture");
        const int64_t *dims = texture_dims(texels[i]);
        rows[i] =
            (struct texture){.width = (int)dims[AXIS_COLUMN],
                             .height = (int)dims[AXIS_ROW],
                             .channels = (int)dims[AXIS_CHANNEL],
                             .filter = object_to_choice(g, filter, filter_names, "render's filter"),
                             .wrap = object_to_choice(g, wrap, wrap_names, "render's wrap")};
        if (is_chain(texels[i]) && !object_is_given(filter))
            rows[i].filter = FILTER_TRILINEAR;
        if (!is_chain(texels[i]) && rows[i].filter == FILTER_TRILINEAR)
            texels[i] = make_chain(g, texels[i]);
    }
    fill_banks(g, scene, rows, texels, given.count);
    struct shape shape = {2, {given.count, sizeof(*rows) / sizeof(int32_t)}};
    scene->inputs[SCENE_TEXTURES] = node_data(g, TYPE_I32, &shape, rows);
    scene->settings.n_textures = given.count;
}
