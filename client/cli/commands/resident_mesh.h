/* A mesh file's parts on a device, under handles. */
#pragma once

#include "cli/cli.h"
#include "formats/mesh/mesh.h"

/* Starts zeroed. */
struct resident_mesh {
    struct mesh host;
    /* vertices, triangles, materials, texture0, texture1 and so on, with room for `n_spare` more */
    gpuc_arg *parts;
    size_t n_parts;
};

/* Reads the file, connects and uploads. Finish the mesh even after a failure. */
gpuc_status resident_mesh_load(struct resident_mesh *mesh, struct cli *cli, const char *path,
                               struct mesh_options options, size_t n_spare, struct failure *err);
/* Uploads one more part. */
gpuc_status resident_mesh_add(struct resident_mesh *mesh, struct cli *cli, const char *name,
                              const gpuc_value *value, struct failure *err);
void resident_mesh_fini(struct resident_mesh *mesh, struct cli *cli);

/* put, for an OBJ file: names each part NAME_PART. */
gpuc_status put_mesh(struct cli *cli, const char *name, const char *path, struct failure *err);
