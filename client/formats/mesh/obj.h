/* An OBJ file as it is written, on its way to a mesh. Each buffer holds the items that its comment
 * names. */
#pragma once

#include "formats/dictionary.h"
#include "formats/mesh/mesh.h"
#include "formats/table.h"

enum {
    NO_INDEX = -1
};

struct obj_point {
    float x, y, z;
};

/* Indices from 0; `uv` and `normal` may be NO_INDEX. */
struct obj_corner {
    int32_t position, uv, normal;
};

struct obj_material {
    float color[4], specular[3], shininess;
    bool has_color, is_unlit, is_matte, is_cut_out;
    char *texture_path;
};

/* Starts zeroed, but for the first two. */
struct obj {
    const char *path;
    const struct mesh_options *options;
    struct byte_buffer positions; /* double[3] */
    struct byte_buffer normals;   /* struct obj_point */
    struct byte_buffer uvs;       /* float[2] */
    struct byte_buffer colors;    /* float[3], for each position; NaN if it has none */
    struct byte_buffer narrow_positions, narrow_colors; /* float[3] and uint8_t[3] */
    size_t line_without_uv, line_without_normal; /* the first face that names one in vain, or 0 */
    bool has_colors;
    struct byte_buffer polygon;     /* struct obj_corner, of the face being read */
    struct byte_buffer corners;     /* struct obj_corner, three for each triangle */
    struct byte_buffer material_of; /* int32_t, for each triangle */
    struct dictionary_builder material_names;
    struct byte_buffer materials; /* struct obj_material, for each name; the first is the default */
    int32_t material;             /* the one in use */
    bool has_materials;
};

#define BUFFER_COUNT(buffer, type) ((buffer).size / sizeof(type))
#define BUFFER_ITEMS(buffer, type) ((type *)(void *)(buffer).data)

/* Appends the triangles of `polygon`, which may be concave, to `corners` (obj_polygon.c). */
gpuc_status obj_triangulate(struct obj *obj, struct failure *err);
/* Gives a normal to each corner that lacks one (obj_polygon.c). */
gpuc_status obj_add_normals(struct obj *obj, struct failure *err);

/* Fills `narrow_positions`, counted from `origin`, which it sets (obj_vertex.c). */
gpuc_status obj_narrow_positions(struct obj *obj, double *origin, struct failure *err);
/* Fills `narrow_colors` (obj_vertex.c). */
gpuc_status obj_narrow_colors(struct obj *obj, struct failure *err);

/* Tells the user of a guess, or of something that is left out. */
void obj_note(const struct obj *obj, const char *path, const char *format, ...) PRINTF_LIKE(3, 4);

/* mtl.c */
/* The number of a material, which is added with default values if it is new. */
gpuc_status obj_find_material(struct obj *obj, struct byte_span name, int32_t *number,
                              struct failure *err);
/* Reads the files that the rest of an mtllib statement names. */
gpuc_status obj_read_libraries(struct obj *obj, const char *names, struct failure *err);
/* Fills in the mesh's materials and textures. */
gpuc_status obj_make_materials(struct obj *obj, struct mesh *mesh, struct failure *err);
