#include "cli/commands/resident_mesh.h"

#include <stdlib.h>

#include "cli/commands/camera.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

enum {
    N_TABLES = 3
};

gpuc_status resident_mesh_add(struct resident_mesh *mesh, struct cli *cli, const char *name,
                              const gpuc_value *value, struct failure *err)
{
    gpuc_arg *part = &mesh->parts[mesh->n_parts++];
    *part = gpuc_arg_handle(NULL, 0);
    part->name = strdup(name);
    if (!part->name)
        return FAIL_MEMORY(err);
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    return gpuc_upload(cli->conn, value, &transfer, &part->as.handle, &err->library);
}

gpuc_status resident_mesh_load(struct resident_mesh *mesh, struct cli *cli, const char *path,
                               struct mesh_options options, size_t n_spare, struct failure *err)
{
    const struct mesh *host = &mesh->host;
    options.note = print_note;
    TRY(mesh_read(path, &options, &mesh->host, err));
    mesh->parts = calloc(N_TABLES + host->n_textures + n_spare, sizeof(*mesh->parts));
    if (!mesh->parts)
        return FAIL_MEMORY(err);
    TRY(cli_connect(cli, err));
    TRY(resident_mesh_add(mesh, cli, "vertices", &host->vertices.value, err));
    TRY(resident_mesh_add(mesh, cli, "triangles", &host->triangles.value, err));
    TRY(resident_mesh_add(mesh, cli, "materials", &host->materials.value, err));
    for (size_t i = 0; i < host->n_textures; i++) {
        char name[32];
        snprintf(name, sizeof(name), "texture%zu", i);
        TRY(resident_mesh_add(mesh, cli, name, &host->textures[i].value, err));
    }
    return GPUC_OK;
}

void resident_mesh_fini(struct resident_mesh *mesh, struct cli *cli)
{
    for (size_t i = 0; i < mesh->n_parts; i++) {
        gpuc_release(cli->conn, mesh->parts[i].as.handle, NULL);
        free((char *)mesh->parts[i].name);
    }
    free(mesh->parts);
    mesh_fini(&mesh->host);
}

static gpuc_status name_part(struct cli *cli, const char *prefix, const gpuc_arg *part,
                             gpuc_value **stored, struct failure *err)
{
    char *name;
    if (asprintf(&name, "%s_%s", prefix, part->name) < 0)
        return FAIL_MEMORY(err);
    gpuc_status status = gpuc_name_bind(cli->conn, name, part->as.handle, &err->library);
    if (status == GPUC_OK)
        status = cli_save_if_asked(cli, name, err);
    if (status == GPUC_OK)
        status = gpuc_name_describe(cli->conn, name, stored, &err->library);
    free(name);
    return status;
}

static gpuc_status name_parts(struct cli *cli, const char *prefix, const gpuc_arg *parts,
                              size_t count, struct failure *err)
{
    gpuc_value **stored = calloc(count + 1, sizeof(gpuc_value *));
    gpuc_status status = stored ? GPUC_OK : FAIL_MEMORY(err);
    for (size_t i = 0; status == GPUC_OK && i < count; i++)
        status = name_part(cli, prefix, &parts[i], &stored[i], err);
    if (status == GPUC_OK && cli->options->json) {
        json_open(NULL, '[');
        for (size_t i = 0; i < count; i++)
            json_value(stored[i], false);
        json_close(']');
    }
    for (size_t i = 0; stored && i < count; i++)
        gpuc_value_free(stored[i]);
    free(stored);
    return status;
}

/* No name changes until every part is on the device. */
gpuc_status put_mesh(struct cli *cli, const char *name, const char *path, struct failure *err)
{
    struct mesh_options options = {0};
    TRY(point_parse("--origin", cli->options->render.origin, options.origin, err));
    struct resident_mesh mesh = {0};
    gpuc_status status = resident_mesh_load(&mesh, cli, path, options, 0, err);
    if (status == GPUC_OK)
        status = name_parts(cli, name, mesh.parts,
                            mesh.host.has_materials ? mesh.n_parts : N_TABLES - 1, err);
    resident_mesh_fini(&mesh, cli);
    return status;
}
