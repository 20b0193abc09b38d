/* rasterize and render: checks a scene's parts and hands them to one step. Nothing here reads back
 * from a device; an index out of range is found there. */
#include "builtins/render/render.h"

#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/image/image.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

enum {
    MAX_SUPERSAMPLE = 8
};

/* rasterize has the first five. */
enum render_param {
    PARAM_VERTICES,
    PARAM_TRIANGLES,
    PARAM_WIDTH,
    PARAM_HEIGHT,
    PARAM_CULL,
    PARAM_MODEL,
    PARAM_VIEW,
    PARAM_PROJECTION,
    PARAM_TEXTURES,
    PARAM_MATERIALS,
    PARAM_LIGHTS,
    PARAM_BACKGROUND,
    PARAM_FILTER,
    PARAM_WRAP,
    PARAM_SUPERSAMPLE,
};

static const char *const cull_names[] = {"none", "back", "front", NULL};

static const char *named(struct graph *g, const struct builtin_call *call, const char *param)
{
    return graph_printf(g, "%s's %s", call->builtin->name, param);
}

static int count_up_to(struct graph *g, struct object object, int most, const char *what)
{
    int64_t count = object_to_integer(g, object, what);
    if (count < 1 || count > most)
        graph_fail(g, E_SHAPE, "%s must be from 1 to %d, not %" PRId64, what, most, count);
    return (int)count;
}

static struct scene_draft scene_begin(struct graph *g, const struct builtin_call *call,
                                      int supersample)
{
    const struct object *args = call->args;
    int most = SCENE_MAX_SIDE / supersample;
    return (struct scene_draft){{
        .width = supersample * count_up_to(g, args[PARAM_WIDTH], most, named(g, call, "width")),
        .height = supersample * count_up_to(g, args[PARAM_HEIGHT], most, named(g, call, "height")),
        .supersample = supersample,
        .cull = object_to_choice(g, args[PARAM_CULL], cull_names, named(g, call, "cull")),
    }};
}

/* NULL if there is no such column. */
static struct node *vertex_column(struct graph *g, struct scene_table vertices, const char *name,
                                  int least, int most)
{
    struct tensor column = scene_table_numbers(g, vertices, name, least, most);
    return tensor_data(column) ? without_nulls(g, column, vertices.what) : NULL;
}

static struct node *vertex_floats(struct graph *g, struct scene_table vertices, const char *name,
                                  int width)
{
    struct node *column = vertex_column(g, vertices, name, width, width);
    return column ? node_cast(g, column, TYPE_F32) : NULL;
}

/* Numbers of rows of another table; NULL if there is no such column. */
static struct node *triangle_column(struct graph *g, struct scene_table triangles, const char *name,
                                    int width, int end)
{
    struct tensor column = scene_table_numbers(g, triangles, name, width, width);
    if (!tensor_data(column))
        return NULL;
    const char *what = scene_table_name(g, triangles, name);
    column.planes[0] = without_nulls(g, column, what);
    return indices_within(g, column, 0, end, what);
}

static struct scene_table scene_add_mesh(struct graph *g, struct scene_draft *scene,
                                         const struct builtin_call *call,
                                         struct scene_table vertices, int width)
{
    struct scene_table triangles =
        scene_table_of(g, call->args[PARAM_TRIANGLES], "indices", named(g, call, "triangles"));
    scene->settings.n_vertices = (int)vertices.count;
    scene->settings.n_triangles = (int)triangles.count;
    scene->inputs[SCENE_POSITIONS] = vertex_floats(g, vertices, "position", width);
    scene->inputs[SCENE_INDICES] = triangle_column(g, triangles, "indices", 3, (int)vertices.count);
    return triangles;
}

static struct node **scene_draw(struct graph *g, struct scene_draft *scene, enum step_kind kind,
                                const struct step_output *outputs, int n_outputs)
{
    struct node *inputs[SCENE_INPUTS];
    struct step_spec spec = {.kind = kind,
                             .space = {2, {scene->settings.height, scene->settings.width}},
                             .inputs = inputs,
                             .n_outputs = n_outputs,
                             .outputs = outputs};
    for (int input = 0; input < SCENE_INPUTS; input++) {
        if (!scene->inputs[input])
            continue;
        inputs[spec.n_inputs++] = scene->inputs[input];
        scene->settings.present |= 1 << input;
    }
    spec.params.scene = scene->settings;
    return node_step(g, &spec);
}

static struct object trace_rasterize(struct graph *g, const struct builtin_call *call)
{
    struct scene_draft scene = scene_begin(g, call, 1);
    struct scene_table clip =
        scene_table_of(g, call->args[PARAM_VERTICES], "position", "rasterize's vertices");
    scene_add_mesh(g, &scene, call, clip, 4);

    struct shape shape = {2, {scene.settings.height, scene.settings.width}};
    const struct step_output outputs[] = {{TYPE_I32, shape}, {TYPE_F32, shape}};
    struct node **drawn = scene_draw(g, &scene, STEP_RASTERIZE, outputs, ARRAY_LEN(outputs));
    struct object *results = GRAPH_NEW(g, struct object, ARRAY_LEN(outputs));
    for (size_t i = 0; i < ARRAY_LEN(outputs); i++)
        results[i] = object_tensor(tensor_of(drawn[i]));
    return object_list(OBJECT_RESULTS, results, ARRAY_LEN(outputs));
}

static void scene_add_attributes(struct graph *g, struct scene_draft *scene,
                                 struct scene_table vertices)
{
    struct node *colors = vertex_column(g, vertices, "color", 3, 4);
    scene->inputs[SCENE_NORMALS] = vertex_floats(g, vertices, "normal", 3);
    scene->inputs[SCENE_UVS] = vertex_floats(g, vertices, "uv", 2);
    if (colors) {
        scene->inputs[SCENE_COLORS] = color_to_linear(g, colors);
        scene->settings.color_channels = (int)colors->shape.dims[1];
    }
}

static void scene_add_transforms(struct graph *g, struct scene_draft *scene,
                                 const struct builtin_call *call)
{
    static const char *const names[] = {"render's model", "render's view", "render's projection"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (object_is_given(call->args[PARAM_MODEL + i]))
            scene->inputs[SCENE_MODEL + i] =
                object_to_transform(g, call->args[PARAM_MODEL + i], names[i]);
}

static void scene_add_background(struct graph *g, struct scene_draft *scene, struct object given)
{
    static const char what[] = "render's background";
    if (!object_is_given(given))
        return;
    struct tensor color = given.kind == OBJECT_TENSOR
                              ? tensor_settle(g, given.tensor)
                              : object_to_tensor_as(g, given, dtype_of(TYPE_F32), what);
    tensor_require_plain(g, color, what);
    if (tensor_rank(color) != 1 || tensor_size(color) < 3 || tensor_size(color) > 4)
        graph_fail(g, E_SHAPE, "%s must be 3 or 4 numbers, not %s", what,
                   object_describe(g, given));
    scene->inputs[SCENE_BACKGROUND] = color_to_linear(g, without_nulls(g, color, what));
    scene->settings.background_channels = (int)tensor_size(color);
}

static struct object trace_render(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    int side = 1;
    if (object_is_given(args[PARAM_SUPERSAMPLE]))
        side = count_up_to(g, args[PARAM_SUPERSAMPLE], MAX_SUPERSAMPLE, "render's supersample");
    struct scene_draft scene = scene_begin(g, call, side);
    struct scene_table vertices =
        scene_table_of(g, args[PARAM_VERTICES], "position", "render's vertices");
    struct scene_table triangles = scene_add_mesh(g, &scene, call, vertices, 3);
    scene_add_attributes(g, &scene, vertices);
    scene_add_transforms(g, &scene, call);
    scene_add_background(g, &scene, args[PARAM_BACKGROUND]);
    scene_add_textures(g, &scene, args[PARAM_TEXTURES], args[PARAM_FILTER], args[PARAM_WRAP]);
    scene_add_materials(g, &scene, args[PARAM_MATERIALS]);
    scene_add_lights(g, &scene, args[PARAM_LIGHTS]);
    if (object_is_given(args[PARAM_MATERIALS]))
        scene.inputs[SCENE_MATERIAL_OF] =
            triangle_column(g, triangles, "material", 0, scene.settings.n_materials);

    const struct step_output image = {
        TYPE_U8, {IMAGE_RANK, {scene.settings.height / side, scene.settings.width / side, 4}}};
    return object_tensor(tensor_of(scene_draw(g, &scene, STEP_RENDER, &image, 1)[0]));
}

const struct builtin render_builtins[] = {
    {"rasterize", "clip, triangles, width, height, cull=", trace_rasterize},
    {"render",
     "vertices, triangles, width, height, cull=, model=, view=, projection=, textures=, "
     "materials=, lights=, background=, filter=, wrap=, supersample=",
     trace_render},
    {"mipmaps", "img", trace_mipmaps},
    {"look_at", "eye, target, up=", trace_look_at},
    {"perspective", "fov, aspect, near, far", trace_perspective},
    {"rotate", "angle, axis", trace_rotate},
    {"translate", "offset", trace_translate},
    {0},
};
