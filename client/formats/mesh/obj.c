/* Reads the geometry of an OBJ file. Points, lines, curves and groups are passed over. */
#include "formats/mesh/obj.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "formats/mesh/wavefront.h"

void obj_note(const struct obj *obj, const char *path, const char *format, ...)
{
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof(message), format, args);
    va_end(args);
    if (obj->options->note)
        obj->options->note(input_label(path), message);
}

static gpuc_status append(struct byte_buffer *buffer, const void *item, size_t size_bytes,
                          struct failure *err)
{
    if (buffer->size / size_bytes >= INT32_MAX / 4)
        return FAIL(err, GPUC_E_LIMIT, "the mesh is too large");
    return buffer_append(buffer, item, size_bytes) ? GPUC_OK : FAIL_MEMORY(err);
}

/* Three numbers after the position are a colour, as scanners write it. */
static gpuc_status read_position(struct obj *obj, struct wavefront_statement *statement,
                                 struct failure *err)
{
    double numbers[6];
    float color[] = {NAN, NAN, NAN};
    int count;
    TRY(statement_numbers(statement, numbers, 3, 6, &count, err));
    for (int i = 0; i < 3 && count == 6; i++)
        color[i] = (float)numbers[3 + i];
    obj->has_colors |= count == 6;
    TRY(append(&obj->colors, color, sizeof(color), err));
    return append(&obj->positions, numbers, sizeof(double[3]), err);
}

static gpuc_status read_vector(struct byte_buffer *buffer, struct wavefront_statement *statement,
                               int least, int count, struct failure *err)
{
    double numbers[3] = {0};
    TRY(statement_numbers(statement, numbers, least, count, NULL, err));
    const float vector[] = {(float)numbers[0], (float)numbers[1], (float)numbers[2]};
    return append(buffer, vector, (size_t)count * sizeof(float), err);
}

/* One of the three parts of "1/2/3", which it moves past. A negative index counts from the end. */
static gpuc_status read_index(const char **at, size_t count, const char *what, int32_t *index,
                              struct failure *err)
{
    char *end = (char *)*at;
    long long number = **at && strchr("+-0123456789", **at) ? strtoll(*at, &end, 10) : 0;
    *index = NO_INDEX;
    if (end != *at && (number == 0 || number > (long long)count || number < -(long long)count))
        return FAIL(err, GPUC_E_RANGE, "there is no %s %lld: %zu are defined so far", what, number,
                    count);
    if (end != *at)
        *index = (int32_t)(number > 0 ? number - 1 : (long long)count + number);
    *at = end + (*end == '/');
    return GPUC_OK;
}

/* Exporters write the indices of normals and texture coordinates that they then leave out. */
static bool skip_index(const char **at)
{
    size_t size = strspn(*at, "+-0123456789");
    *at += size + ((*at)[size] == '/');
    return size > 0;
}

static bool has_direction(struct obj_point normal)
{
    float length = fabsf(normal.x) + fabsf(normal.y) + fabsf(normal.z);
    return length > 0 && isfinite(length);
}

static gpuc_status read_corner(struct obj *obj, struct byte_span word, size_t line,
                               struct failure *err)
{
    struct obj_corner corner = {NO_INDEX, NO_INDEX, NO_INDEX};
    const char *at = word.bytes;
    TRY(read_index(&at, BUFFER_COUNT(obj->positions, double[3]), "vertex", &corner.position, err));
    if (obj->uvs.size > 0)
        TRY(read_index(&at, BUFFER_COUNT(obj->uvs, float[2]), "texture coordinate", &corner.uv,
                       err));
    else if (skip_index(&at) && !obj->line_without_uv)
        obj->line_without_uv = line;
    if (obj->normals.size > 0)
        TRY(read_index(&at, BUFFER_COUNT(obj->normals, struct obj_point), "normal", &corner.normal,
                       err));
    else if (skip_index(&at) && !obj->line_without_normal)
        obj->line_without_normal = line;
    if (corner.normal != NO_INDEX &&
        !has_direction(BUFFER_ITEMS(obj->normals, struct obj_point)[corner.normal]))
        corner.normal = NO_INDEX;
    if (corner.position == NO_INDEX || at != word.bytes + word.size)
        return FAIL(err, GPUC_E_INVALID, "'%s' is not a corner such as 1, 1/2, 1//3 or 1/2/3",
                    excerpt(word).text);
    return append(&obj->polygon, &corner, sizeof(corner), err);
}

static gpuc_status read_face(struct obj *obj, struct wavefront_statement *statement,
                             struct failure *err)
{
    obj->polygon.size = 0;
    for (struct byte_span word; (word = statement_word(statement)).size > 0;)
        TRY(read_corner(obj, word, statement->line, err));
    size_t count = BUFFER_COUNT(obj->polygon, struct obj_corner);
    if (count < 3)
        return FAIL(err, GPUC_E_INVALID, "a face needs three corners, not %zu", count);
    for (size_t i = 2; i < count; i++)
        TRY(append(&obj->material_of, &obj->material, sizeof(obj->material), err));
    return obj_triangulate(obj, err);
}

static gpuc_status read_statement(void *context, struct wavefront_statement *statement,
                                  struct failure *err)
{
    struct obj *obj = context;
    if (span_equals(statement->keyword, "v"))
        return read_position(obj, statement, err);
    if (span_equals(statement->keyword, "vt"))
        return read_vector(&obj->uvs, statement, 1, 2, err);
    if (span_equals(statement->keyword, "vn"))
        return read_vector(&obj->normals, statement, 3, 3, err);
    if (span_equals(statement->keyword, "f"))
        return read_face(obj, statement, err);
    if (span_equals(statement->keyword, "mtllib"))
        return obj_read_libraries(obj, statement->rest, err);
    if (!span_equals(statement->keyword, "usemtl"))
        return GPUC_OK;
    obj->has_materials = true;
    return obj_find_material(obj, span_of(statement->rest), &obj->material, err);
}

/* Corners that agree in everything become one vertex, whose number is its code in `distinct`. */
static gpuc_status make_triangles(const struct obj *obj, struct dictionary_builder *distinct,
                                  struct dataset *table, struct failure *err)
{
    size_t count = BUFFER_COUNT(obj->material_of, int32_t);
    TRY(table_begin(table, 2, err));
    int32_t *indices = table_add_column(table, "indices", GPUC_I32, count, 3);
    if (!indices)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < 3 * count; i++) {
        struct byte_span key = {obj->corners.data + i * sizeof(struct obj_corner),
                                sizeof(struct obj_corner)};
        TRY(dictionary_add(distinct, key, &indices[i], err));
    }
    if (!obj->has_materials)
        return GPUC_OK;
    int32_t *material_of = table_add_column(table, "material", GPUC_I32, count, 0);
    if (!material_of)
        return FAIL_MEMORY(err);
    memcpy(material_of, obj->material_of.data, obj->material_of.size);
    return GPUC_OK;
}

/* A column that has, for each vertex, the item of `items` that one field of its corner picks. */
static gpuc_status gather_column(struct dataset *table, const struct dictionary_builder *distinct,
                                 const char *name, gpuc_type type, int width,
                                 const struct byte_buffer *items, size_t field, struct failure *err)
{
    size_t row_bytes = (size_t)width * gpuc_type_size(type);
    char *rows = table_add_column(table, name, type, (size_t)distinct->count, width);
    if (!rows)
        return FAIL_MEMORY(err);
    const char *corners = dictionary_view(distinct).bytes;
    for (size_t i = 0; i < (size_t)distinct->count; i++) {
        int32_t index;
        memcpy(&index, corners + i * sizeof(struct obj_corner) + field, sizeof(index));
        if (index != NO_INDEX)
            memcpy(rows + i * row_bytes, items->data + (size_t)index * row_bytes, row_bytes);
    }
    return GPUC_OK;
}

static gpuc_status make_vertices(const struct obj *obj, const struct dictionary_builder *distinct,
                                 struct dataset *table, struct failure *err)
{
    const size_t position = offsetof(struct obj_corner, position);
    TRY(table_begin(table, 4, err));
    TRY(gather_column(table, distinct, "position", GPUC_F32, 3, &obj->narrow_positions, position,
                      err));
    TRY(gather_column(table, distinct, "normal", GPUC_F32, 3, &obj->normals,
                      offsetof(struct obj_corner, normal), err));
    if (obj->uvs.size > 0)
        TRY(gather_column(table, distinct, "uv", GPUC_F32, 2, &obj->uvs,
                          offsetof(struct obj_corner, uv), err));
    if (obj->has_colors)
        TRY(gather_column(table, distinct, "color", GPUC_U8, 3, &obj->narrow_colors, position,
                          err));
    return GPUC_OK;
}

static gpuc_status obj_read(struct obj *obj, double *origin, struct failure *err)
{
    TRY(obj_find_material(obj, span_of(""), &obj->material, err));
    TRY(wavefront_read(obj->path, read_statement, obj, err));
    if (obj->corners.size == 0)
        return FAIL(err, GPUC_E_INVALID, "%s: it has no faces; is it an OBJ file?",
                    input_label(obj->path));
    if (obj->line_without_uv)
        obj_note(
            obj, obj->path,
            "line %zu names texture coordinates, but none are defined above it, so it goes without",
            obj->line_without_uv);
    if (obj->line_without_normal)
        obj_note(obj, obj->path,
                 "line %zu names normals, but none are defined above it, so they are computed",
                 obj->line_without_normal);
    TRY(obj_narrow_positions(obj, origin, err));
    if (obj->has_colors)
        TRY(obj_narrow_colors(obj, err));
    return obj_add_normals(obj, err);
}

static void obj_fini(struct obj *obj)
{
    for (size_t i = 0; i < BUFFER_COUNT(obj->materials, struct obj_material); i++)
        free(BUFFER_ITEMS(obj->materials, struct obj_material)[i].texture_path);
    struct byte_buffer *buffers[] = {&obj->positions,    &obj->normals,   &obj->uvs,
                                     &obj->colors,       &obj->polygon,   &obj->corners,
                                     &obj->material_of,  &obj->materials, &obj->narrow_positions,
                                     &obj->narrow_colors};
    for (size_t i = 0; i < ARRAY_LEN(buffers); i++)
        free(buffers[i]->data);
    dictionary_fini(&obj->material_names);
}

gpuc_status mesh_read(const char *path, const struct mesh_options *options, struct mesh *mesh,
                      struct failure *err)
{
    struct obj obj = {path, options};
    struct dictionary_builder distinct = {0};
    gpuc_status status = obj_read(&obj, mesh->origin, err);
    if (status == GPUC_OK)
        status = make_triangles(&obj, &distinct, &mesh->triangles, err);
    if (status == GPUC_OK)
        status = make_vertices(&obj, &distinct, &mesh->vertices, err);
    if (status == GPUC_OK)
        status = obj_make_materials(&obj, mesh, err);
    mesh->has_materials = obj.has_materials;
    dictionary_fini(&distinct);
    obj_fini(&obj);
    return status;
}

void mesh_fini(struct mesh *mesh)
{
    dataset_fini(&mesh->vertices);
    dataset_fini(&mesh->triangles);
    dataset_fini(&mesh->materials);
    for (size_t i = 0; i < mesh->n_textures; i++)
        dataset_fini(&mesh->textures[i]);
    free(mesh->textures);
}

bool mesh_is_meant(const char *path, const struct format_options *options)
{
    const char *dot = strrchr(path, '.');
    return strcasecmp(options->format ? options->format : dot ? dot + 1 : "", "obj") == 0;
}
