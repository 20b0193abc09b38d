/* A mesh read from an OBJ file and its MTL files, as the tables and images that render takes. */
#pragma once

#include "formats/format.h"

/* Starts zeroed. */
struct mesh {
    struct dataset vertices, triangles, materials;
    bool has_materials; /* the file chooses some; otherwise the table has one default */
    struct dataset *textures;
    size_t n_textures;
};

/* Whether --format, or else the extension, says OBJ. */
bool mesh_is_meant(const char *path, const struct format_options *options);
/* `texture_path`, if not NULL, replaces every material's texture. A material file or texture that
 * the mesh names but that is missing is only noted. Finish the mesh even after a failure. */
gpuc_status mesh_read(const char *path, const char *texture_path,
                      const struct format_options *options, struct mesh *mesh, struct failure *err);
void mesh_fini(struct mesh *mesh);
