/* Reads MTL files, and turns their materials into a table and textures for render. */
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/image/image.h"
#include "formats/mesh/obj.h"
#include "formats/mesh/wavefront.h"

/* A material with no colour from any source gets this gray, on which light and shade both show. */
static const float PLAIN_GRAY = 0.7F;

enum {
    MAX_TEXTURE_SIDE = 32768 /* as for render */
};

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

/* Sets all `count`, which is 1 or 3, or none. One number stands for all three of a colour. */
static gpuc_status read_values(struct wavefront_statement *statement, float *values, int count,
                               struct failure *err)
{
    double numbers[3];
    int found;
    TRY(statement_numbers(statement, numbers, 1, count, &found, err));
    for (int i = 0; i < found; i++)
        if (!isfinite((float)numbers[i]))
            return FAIL(err, GPUC_E_INVALID, "%g is not a finite f32", numbers[i]);
    for (int i = 0; i < count; i++)
        values[i] = (float)numbers[found < count ? 0 : i];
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
    material->is_cut_out |= span_equals(keyword, "map_d");
    if (span_equals(keyword, "Kd")) {
        TRY(read_values(statement, material->color, 3, err));
        material->has_color = true;
    }
    if (span_equals(keyword, "Ks"))
        return read_values(statement, material->specular, 3, err);
    if (span_equals(keyword, "Ns"))
        return read_values(statement, &material->shininess, 1, err);
    if (span_equals(keyword, "d"))
        return read_values(statement, &material->color[3], 1, err);
    if (span_equals(keyword, "Tr")) {
        TRY(read_values(statement, &number, 1, err));
        /* Some programs write Tr 1 for opaque, so a fully transparent material is taken as opaque.
         */
        material->color[3] = number < 1 ? 1 - number : material->color[3];
    } else if (span_equals(keyword, "illum")) {
        TRY(read_values(statement, &number, 1, err));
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
    struct failure cause = {0};
    if (read_property(statement, material, &cause) != GPUC_OK)
        obj_note(reader->obj, reader->path, "line %zu is left out: %s", statement->line,
                 failure_message(&cause));
    return GPUC_OK;
}

/* Meshes are often passed on without the files that they name. */
static bool is_there(const struct obj *obj, const char *path)
{
    bool there = access(path, F_OK) == 0;
    if (!there)
        obj_note(obj, path, "it is missing, so the mesh goes without it");
    return there;
}

/* Turns the failure to read a file that the mesh names into a note. */
static gpuc_status go_without(const struct obj *obj, gpuc_status status, struct failure *err)
{
    if (status == GPUC_OK || status == GPUC_E_MEMORY)
        return status;
    obj_note(obj, obj->path, "the mesh goes without %s", failure_message(err));
    failure_clear(err);
    return GPUC_OK;
}

static gpuc_status read_library(struct obj *obj, struct byte_span name, struct failure *err)
{
    char *path = wavefront_path(obj->path, name);
    gpuc_status status = path ? GPUC_OK : FAIL_MEMORY(err);
    if (path && is_there(obj, path))
        status = go_without(
            obj, wavefront_read(path, read_statement, &(struct mtl_reader){obj, path}, err), err);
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

static gpuc_status read_image(const char *path, struct dataset *texture, struct failure *err)
{
    struct stat info;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        return FAIL(err, GPUC_E_IO, "%s: %s", path, strerror(EISDIR));
    TRY(format_read(path, &(struct format_options){0}, texture, err));
    struct image image;
    if (image_from_value(&texture->value, GPUC_U16, &image, err) != GPUC_OK)
        return FAIL(err, GPUC_E_UNSUPPORTED, "%s: a texture must be a PNG or JPEG image", path);
    if (image.width > MAX_TEXTURE_SIDE || image.height > MAX_TEXTURE_SIDE)
        return FAIL(err, GPUC_E_LIMIT, "%s: a texture's side is at most %d pixels", path,
                    MAX_TEXTURE_SIDE);
    return GPUC_OK;
}

/* Leaves `number` alone if the mesh goes without the texture. */
static gpuc_status add_texture(const struct obj *obj, const char *path, struct mesh *mesh,
                               int32_t *number, struct failure *err)
{
    bool was_given = obj->options->texture_path != NULL;
    if (!was_given && !is_there(obj, path))
        return GPUC_OK;
    struct dataset *texture = &mesh->textures[mesh->n_textures];
    gpuc_status status = read_image(path, texture, err);
    if (status == GPUC_OK)
        *number = (int32_t)mesh->n_textures++;
    else
        dataset_fini(texture);
    return was_given ? status : go_without(obj, status, err);
}

/* Reads each file once. */
static gpuc_status add_textures(const struct obj *obj, struct mesh *mesh, int32_t *numbers,
                                size_t count, struct failure *err)
{
    const char *given_path = obj->options->texture_path;
    if (given_path && obj->uvs.size == 0)
        return FAIL(err, GPUC_E_INVALID, "%s: it has no texture coordinates to place %s by",
                    input_label(obj->path), given_path);
    struct dictionary_builder paths = {0};
    int32_t *number_of_path = dataset_alloc(&mesh->materials, count, sizeof(int32_t));
    mesh->textures = calloc(count + 1, sizeof(*mesh->textures));
    gpuc_status status = mesh->textures && number_of_path ? GPUC_OK : FAIL_MEMORY(err);
    for (size_t i = 0; status == GPUC_OK && i < count; i++) {
        const char *path = given_path ? given_path : material_at(obj, i)->texture_path;
        numbers[i] = NO_INDEX;
        if (!path || obj->uvs.size == 0)
            continue;
        int32_t n_known = (int32_t)paths.count, code = 0;
        status = dictionary_add(&paths, span_of(path), &code, err);
        if (status == GPUC_OK && code == n_known) {
            number_of_path[code] = NO_INDEX;
            status = add_texture(obj, path, mesh, &number_of_path[code], err);
        }
        numbers[i] = number_of_path[code];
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

gpuc_status obj_make_materials(struct obj *obj, struct mesh *mesh, struct failure *err)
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
    TRY(add_textures(obj, mesh, textures, count, err));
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
