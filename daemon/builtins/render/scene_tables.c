/* Turns a table of materials or lights into the f32 rows that a render step reads. One fused map
 * converts its types, decodes its strings and lays them over a row of defaults, which also stand
 * for nulls. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "builtins/image/image.h"
#include "builtins/render/render.h"
#include "tensor/columns.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/texts.h"

static const char *const shadings[] = {"lambert", "unlit", "blinn_phong", NULL};
static const char *const alpha_modes[] = {"opaque", "mask", "blend", NULL};
static const char *const light_kinds[] = {"ambient", "directional", "point", "spot", NULL};

/* The rows so far. Each column sets its own places in them. */
struct packer {
    struct graph *g;
    struct scene_table rows;
    struct shape shape;
    struct node *places; /* counts along a row */
    float *defaults;     /* the row that `packed` starts from */
    struct node *packed;
    VECTOR(const char *) known; /* the columns that were asked for */
};

#define PLACE(type, field) (int)(offsetof(struct type, field) / sizeof(float))

static struct packer packer_of(struct graph *g, struct scene_table rows, size_t row_bytes)
{
    struct shape shape = {2, {rows.count, (int64_t)(row_bytes / sizeof(float))}};
    float *defaults = GRAPH_NEW(g, float, shape.dims[1]);
    struct node *row = node_data(g, TYPE_F32, &(struct shape){2, {1, shape.dims[1]}}, defaults);
    return (struct packer){g, rows, shape, image_ramp(g, 2, 1, shape.dims[1]), defaults, row};
}

/* `value` and `valid` have one element for each row, or are NULL. */
static void pack(struct packer *p, int place, struct node *value, struct node *valid,
                 double fallback)
{
    struct graph *g = p->g;
    struct shape upright = {2, {p->rows.count, 1}};
    p->defaults[place] = (float)fallback;
    if (!value)
        return;
    value = node_reshape(g, node_cast(g, value, TYPE_F32), &upright);
    if (valid)
        value = node_select(g, node_reshape(g, valid, &upright), value,
                            node_real(g, TYPE_F32, fallback));
    p->packed = node_select(g, node_binary_int(g, OP_EQ, p->places, place), value, p->packed);
}

static void note_known(struct packer *p, const char *name)
{
    VECTOR_PUSH(p->g, p->known, name);
}

static struct tensor take_numbers(struct packer *p, const char *name, int least, int most)
{
    note_known(p, name);
    return scene_table_numbers(p->g, p->rows, name, least, most);
}

static void pack_number(struct packer *p, const char *name, int place, double fallback)
{
    struct tensor column = take_numbers(p, name, 0, 0);
    pack(p, place, tensor_data(column), column.valid, fallback);
}

static void pack_parts(struct packer *p, struct tensor column, int place, int count,
                       const double *fallbacks)
{
    for (int i = 0; i < count; i++) {
        struct tensor part = {0};
        if (tensor_data(column) && i < tensor_shape(column)->dims[1])
            part = TENSOR_MOVE(p->g, column, node_slice, 1, i, 1, 1);
        pack(p, place + i, tensor_data(part), part.valid, fallbacks[i]);
    }
}

static void pack_vector(struct packer *p, const char *name, int place, const double *fallbacks)
{
    pack_parts(p, take_numbers(p, name, 3, 3), place, 3, fallbacks);
}

static void pack_color(struct packer *p, const char *name, int place, int channels, double fallback)
{
    struct tensor column = take_numbers(p, name, 3, channels);
    if (column.dtype.id == TYPE_U8)
        column.planes[0] = color_to_linear(p->g, tensor_data(column));
    pack_parts(p, column, place, channels, (double[]){fallback, fallback, fallback, 1});
}

/* The cosine of an angle in degrees. */
static void pack_cosine(struct packer *p, const char *name, int place, double fallback)
{
    struct graph *g = p->g;
    struct tensor column = take_numbers(p, name, 0, 0);
    if (tensor_data(column))
        column.planes[0] =
            node_unary(g, OP_COS,
                       node_binary(g, OP_MUL, node_cast(g, tensor_data(column), TYPE_F32),
                                   node_real(g, TYPE_F32, M_PI / 180)));
    pack(p, place, tensor_data(column), column.valid, cos(fallback * M_PI / 180));
}

static bool may_hold(struct tensor column, const char *text)
{
    bool found = column.dictionary != NULL;
    if (found && texts_are_on_host(column))
        texts_find(column.dictionary, (struct text_span){text, strlen(text)}, &found);
    return found;
}

/* The number of each row's string among `choices`. A dictionary may hold strings that no row uses,
 * so it is the device that finds a wrong one. */
static void pack_choice(struct packer *p, const char *name, int place, const char *const *choices)
{
    struct graph *g = p->g;
    struct tensor column = scene_table_find(p->rows, name);
    note_known(p, name);
    if (!column.planes[0])
        return;
    const char *what = scene_table_name(g, p->rows, name), *listed = "";
    if (column.dtype.id != TYPE_STR || tensor_rank(column) != 1)
        graph_fail(g, E_TYPE, "%s must be a string for each row, not %s", what,
                   object_describe(g, object_tensor(column)));
    struct node *number = node_integer(g, TYPE_I32, -1);
    for (int i = 0; choices[i]; i++) {
        struct tensor choice =
            object_to_tensor(g, (struct object){OBJECT_STRING, .string = choices[i]}, what);
        struct node *chosen = texts_compare(g, OP_EQ, column, choice);
        number = node_select(g, chosen, node_integer(g, TYPE_I32, i), number);
        listed = graph_printf(g, "%s\"%s\", ", listed, choices[i]);
    }
    struct node *bad = node_both(g, node_binary_int(g, OP_LT, number, 0), column.valid);
    const char *message = graph_printf(g, "%s is one of %sbut is something else", what, listed);
    pack(p, place, node_check(g, number, bad, E_VALUE, message), column.valid, 0);
}

/* A misspelt column would otherwise pass for a default. */
static void require_known(const struct packer *p, const char *name)
{
    for (int i = 0; i < p->known.count; i++)
        if (strcmp(name, p->known.items[i]) == 0)
            return;
    const char *listed = "";
    for (int i = 0; i < p->known.count; i++)
        listed = graph_printf(p->g, "%s%s, ", listed, p->known.items[i]);
    graph_fail(p->g, E_INVALID, "%s have a column \"%s\"; the known ones are %sand name",
               p->rows.what, name, listed);
}

static struct node *packer_finish(struct packer *p)
{
    struct graph *g = p->g;
    for (int i = 0; i < p->rows.table.n_columns; i++)
        if (strcmp(p->rows.table.names[i], "name") != 0)
            require_known(p, p->rows.table.names[i]);
    return node_broadcast(g, p->packed, &p->shape);
}

/* Without the column, every material has the first texture if there is one. */
static void pack_texture(struct packer *p, int n_textures)
{
    struct tensor column = take_numbers(p, "texture", 0, 0);
    if (tensor_data(column))
        pack(p, PLACE(material, texture),
             indices_within(p->g, column, -1, n_textures,
                            scene_table_name(p->g, p->rows, "texture")),
             column.valid, -1);
}

void scene_add_materials(struct graph *g, struct scene_draft *scene, struct object materials)
{
    static const char what[] = "render's materials";
    struct scene_table rows = object_is_given(materials)
                                  ? scene_table_of(g, materials, NULL, what)
                                  : (struct scene_table){.count = 1, .what = what};
    if (rows.count == 0)
        graph_fail(g, E_SHAPE, "%s must have at least one row", what);
    struct packer p = packer_of(g, rows, sizeof(struct material));
    pack_choice(&p, "shading", PLACE(material, shading), shadings);
    pack_color(&p, "color", PLACE(material, color), 4, 1);
    pack_texture(&p, scene->settings.n_textures);
    pack_color(&p, "specular", PLACE(material, specular), 3, 0.5);
    pack_number(&p, "shininess", PLACE(material, shininess), 32);
    pack_choice(&p, "alpha_mode", PLACE(material, alpha_mode), alpha_modes);
    pack_number(&p, "alpha_cutoff", PLACE(material, alpha_cutoff), 0.5);
    scene->inputs[SCENE_MATERIALS] = packer_finish(&p);

    struct tensor modes = scene_table_find(rows, "alpha_mode");
    scene->settings.n_materials = (int)rows.count;
    scene->settings.may_mask = may_hold(modes, alpha_modes[ALPHA_MASK]);
    scene->settings.may_blend = may_hold(modes, alpha_modes[ALPHA_BLEND]);
}

void scene_add_lights(struct graph *g, struct scene_draft *scene, struct object lights)
{
    if (!object_is_given(lights))
        return;
    struct packer p =
        packer_of(g, scene_table_of(g, lights, NULL, "render's lights"), sizeof(struct light));
    table_require_column(g, p.rows.table, "kind");
    pack_choice(&p, "kind", PLACE(light, kind), light_kinds);
    pack_color(&p, "color", PLACE(light, color), 3, 1);
    pack_number(&p, "intensity", PLACE(light, intensity), 1);
    pack_vector(&p, "position", PLACE(light, position), (double[]){0, 0, 0});
    pack_vector(&p, "direction", PLACE(light, direction), (double[]){0, 0, -1});
    pack_vector(&p, "attenuation", PLACE(light, attenuation), (double[]){1, 0, 0});
    pack_cosine(&p, "inner_angle", PLACE(light, inner_cosine), 0);
    pack_cosine(&p, "outer_angle", PLACE(light, outer_cosine), 45);
    scene->inputs[SCENE_LIGHTS] = packer_finish(&p);
    scene->settings.n_lights = (int)p.rows.count;
}
