/* Reads MTL files, and turns their materials into a table and textures for render. */
#include <stdlib.h>
#include <unistd.h>

#include "formats/mesh/obj.h"
#include "formats/mesh/wavefront.h"

/* A material with no colour from any source gets this gray, on which light and shade both show. */
static const float PLAIN_GRAY = 0.7F;

struct mtl_reader {
    struct obj *obj;
    const char *path;
    int32_t material;
};

static struct obj_material *material_at(const struct obj *obj, size_t number)
{
    return &BUFFER_ITEMS(obj->materials, struct obj_material)[number];
}

gpuc_status obj_find_material(struct obj *obj, struct byte_span name, int32_t *number,
                              struct failure *err)
{
    static const struct obj_material fresh = {.color = {1, 1, 1, 1}, .shininess = 32};
    TRY(dictionary_add(&obj->material_names, name, number, err));
    bool known = (size_t)*number < BUFFER_COUNT(obj->materials, struct obj_material);
    return known || buffer_append(&obj->materials, &fresh, sizeof(fresh)) ? GPUC_OK
                                                                          : FAIL_MEMORY(err);
}

/* One number stands for all three. */
static gpuc_status read_color(struct wavefront_statement *statement, float *color,
                              struct failure *err)
{
    int count;
    TRY(statement_numbers(statement, color, 1, 3, &count, err));
    if (count < 3)
        color[1] = color[2] = color[0];
    return GPUC_OK;
}

/* A name may hold spaces, unless options such as -s 1 1 1 come before it. */
static gpuc_status read_texture(const struct mtl_reader *reader,
                                struct wavefront_statement *statement,
                                struct obj_material *material, struct failure *err)
{
    struct byte_span name = span_of(statement->rest);
    for (bool has_options = *statement->rest == '-'; has_options && *statement->rest;)
        name = statement_word(statement);
    if (name.size == 0)
        return GPUC_OK;
    free(material->texture_path);
    material->texture_path = wavefront_path(reader->path, name);
    return material->texture_path ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status read_property(struct wavefront_statement *statement,
                                 struct obj_material *material, struct failure *err)
{
    struct byte_span keyword = statement->keyword;
    float number;
    material->has_color |= span_equals(keyword, "Kd");
    material->is_cut_out |= span_equals(keyword, "map_d");
    if (span_equals(keyword, "Kd"))
        return read_color(statement, material->color, err);
    if (span_equals(keyword, "Ks"))
        return read_color(statement, material->specular, err);
    if (span_equals(keyword, "Ns"))
        return statement_numbers(statement, &material->shininess, 1, 1, NULL, err);
    if (span_equals(keyword, "d"))
        return statement_numbers(statement, &material->color[3], 1, 1, NULL, err);
    if (span_equals(keyword, "Tr")) {
        TRY(statement_numbers(statement, &number, 1, 1, NULL, err));
        /* Some programs write Tr 1 for opaque, so a fully transparent material is taken as opaque.
         */
        material->color[3] = number < 1 ? 1 - number : material->color[3];
    } else if (span_equals(keyword, "illum")) {
        TRY(statement_numbers(statement, &number, 1, 1, NULL, err));
        material->is_unlit = number == 0;
        material->is_matte = number == 1;
    }
    return GPUC_OK;
}

static gpuc_status read_statement(void *context, struct wavefront_statement *statement,
                                  struct failure *err)
{
    struct mtl_reader *reader = context;
    if (span_equals(statement->keyword, "newmtl"))
        return obj_find_material(reader->obj, span_of(statement->rest), &reader->material, err);
    struct obj_material *material = material_at(reader->obj, (size_t)reader->material);
    if (span_equals(statement->keyword, "map_Kd"))
        return read_texture(reader, statement, material, err);
    return read_property(statement, material, err);
}

/* Meshes are often passed on without the files that they name. */
static bool is_there(const struct obj *obj, const char *path)
{
    bool there = access(path, F_OK) == 0;
    if (!there && obj->options->note)
        obj->options->note(path, "it is missing, so the mesh goes without it");
    return there;
}

static gpuc_status read_library(struct obj *obj, struct byte_span name, struct failure *err)
{
    char *path = wavefront_path(obj->path, name);
    gpuc_status status = path ? GPUC_OK : FAIL_MEMORY(err);
    if (path && is_there(obj, path))
        status = wavefront_read(path, read_statement, &(struct mtl_reader){obj, path}, err);
    free(path);
    return status;
}

/* The standard separates names by spaces, but many programs write one name that has some. */
gpuc_status obj_read_libraries(struct obj *obj, const char *names, struct failure *err)
{
    char *whole = wavefront_path(obj->path, span_of(names));
    bool is_one = *names && whole && access(whole, F_OK) == 0;
    free(whole);
    if (is_one)
        return read_library(obj, span_of(names), err);
    for (struct wavefront_statement rest = {.rest = names}; *rest.rest;)
        TRY(read_library(obj, statement_word(&rest), err));
    return GPUC_OK;
}

/* Reads each file once. `paths` numbers those that have been read. */
static gpuc_status find_texture(const struct obj *obj, struct dictionary_builder *paths,
                                const char *path, struct mesh *mesh, int32_t *number,
                                struct failure *err)
{
    TRY(dictionary_add(paths, span_of(path), number, err));
    if ((size_t)*number < mesh->n_textures)
        return GPUC_OK;
    struct dataset *texture = &mesh->textures[mesh->n_textures++];
    TRY(format_read(path, &(struct format_options){.note = obj->options->note}, texture, err));
    if (texture->value.kind != GPUC_ARRAY)
        return FAIL(err, GPUC_E_UNSUPPORTED, "%s: a texture must be a PNG or JPEG image", path);
    return GPUC_OK;
}

static gpuc_status add_textures(const struct obj *obj, const char *given_path, struct mesh *mesh,
                                int32_t *numbers, size_t count, struct failure *err)
{
    if (given_path && obj->uvs.size == 0)
        return FAIL(err, GPUC_E_INVALID, "%s: it has no texture coordinates to place %s by",
                    input_label(obj->path), given_path);
    struct dictionary_builder paths = {0};
    mesh->textures = calloc(count + 1, sizeof(*mesh->textures));
    gpuc_status status = mesh->textures ? GPUC_OK : FAIL_MEMORY(err);
    for (size_t i = 0; status == GPUC_OK && i < count; i++) {
        const char *path = given_path ? given_path : material_at(obj, i)->texture_path;
        numbers[i] = NO_INDEX;
        if (given_path || (path && obj->uvs.size > 0 && is_there(obj, path)))
            status = find_texture(obj, &paths, path, mesh, &numbers[i], err);
    }
    dictionary_fini(&paths);
    return status;
}

static gpuc_status add_modes(const struct obj *obj, struct dataset *table, size_t count,
                             struct failure *err)
{
    const char **shadings = dataset_alloc(table, count, sizeof(*shadings));
    const char **alpha_modes = dataset_alloc(table, count, sizeof(*alpha_modes));
    if (!shadings || !alpha_modes)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++) {
        const struct obj_material *material = material_at(obj, i);
        const float *specular = material->specular;
        bool shines = !material->is_matte && specular[0] + specular[1] + specular[2] > 0;
        shadings[i] = material->is_unlit ? "unlit" : shines ? "blinn_phong" : "lambert";
        alpha_modes[i] = material->color[3] < 1 ? "blend"
                         : material->is_cut_out ? "mask"
                                                : "opaque";
    }
    TRY(table_add_strings(table, "shading", shadings, count, err));
    return table_add_strings(table, "alpha_mode", alpha_modes, count, err);
}

gpuc_status obj_make_materials(struct obj *obj, const char *texture_path, struct mesh *mesh,
                               struct failure *err)
{
    struct dataset *table = &mesh->materials;
    size_t count = obj->has_materials ? BUFFER_COUNT(obj->materials, struct obj_material) : 1;
    TRY(table_begin(table, 6, err));
    float(*colors)[4] = table_add_column(table, "color", GPUC_F32, count, 4);
    float(*speculars)[3] = table_add_column(table, "specular", GPUC_F32, count, 3);
    float *shininess = table_add_column(table, "shininess", GPUC_F32, count, 0);
    int32_t *textures = table_add_column(table, "texture", GPUC_I32, count, 0);
    if (!colors || !speculars || !shininess || !textures)
        return FAIL_MEMORY(err);
    TRY(add_textures(obj, texture_path, mesh, textures, count, err));
    for (size_t i = 0; i < count; i++) {
        const struct obj_material *material = material_at(obj, i);
        memcpy(colors[i], material->color, sizeof(colors[i]));
        memcpy(speculars[i], material->specular, sizeof(speculars[i]));
        shininess[i] = material->shininess;
        if (!material->has_color && !obj->has_colors && textures[i] == NO_INDEX)
            colors[i][0] = colors[i][1] = colors[i][2] = PLAIN_GRAY;
    }
    return add_modes(obj, table, count, err);
}
