/* A mesh read from an OBJ file and its MTL files, as the tables and images that render takes. */
#pragma once

#include "formats/format.h"

struct mesh_options {
    const char *texture_path; /* if not NULL, replaces every material's texture */
    double origin[3];         /* the point of the file that becomes 0, 0, 0 */
    bool may_move_origin;     /* to the mesh, if f32 would otherwise lose its shape */
    void (*note)(const char *path, const char *message); /* may be NULL */
};

/* Starts zeroed. */
struct mesh {
    struct dataset vertices, triangles, materials;
    double origin[3];   /* what was taken from each position */
    bool has_materials; /* the file chooses some; otherwise the table has one default */
    struct dataset *textures;
    size_t n_textures;
};

/* Whether --format, or else the extension, says OBJ. */
bool mesh_is_meant(const char *path, const struct format_options *options);
/* A material or texture that the mesh names but that cannot be read is only noted. Finish the mesh
 * even after a failure. */
gpuc_status mesh_read(const char *path, const struct mesh_options *options, struct mesh *mesh,
                      struct failure *err);
void mesh_fini(struct mesh *mesh);
