/* put: from files to a name. A small value is one upload. A large table is a load, which its reader
 * fills as it goes. */
#include "cli/commands/commands.h"
#include "cli/commands/named_tensors.h"
#include "cli/commands/resident_mesh.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

struct put {
    struct destination destination; /* first, so that its callbacks find the rest */
    struct cli *cli;
    gpuc_load *load; /* NULL until one is needed */
};

static gpuc_status begin_load(struct put *put, struct failure *err)
{
    const struct cli_options *options = put->cli->options;
    gpuc_load_options load = {sizeof(load), options->append ? GPUC_APPEND : 0, options->device};
    TRY(cli_connect(put->cli, err));
    TRY(gpuc_load_new(put->cli->conn, put->destination.name, &load, &put->load, &err->library));
    put->destination.existing = gpuc_load_existing(put->load);
    return GPUC_OK;
}

static gpuc_status write_rows(struct destination *destination, int64_t first_row,
                              const gpuc_value *rows, struct failure *err)
{
    struct put *put = (struct put *)destination;
    if (!put->load)
        TRY(begin_load(put, err));
    return gpuc_load_write(put->load, first_row, rows, NULL, &err->library);
}

static gpuc_status locate_daemon(struct destination *destination, gpuc_connect_options *options,
                                 struct failure *err)
{
    struct cli *cli = ((struct put *)destination)->cli;
    TRY(cli_connect(cli, err));
    *options = (gpuc_connect_options){.socket_path = gpuc_socket_path(cli->conn),
                                      .space = cli->options->space,
                                      .timeout_ms = cli->options->timeout_ms};
    return GPUC_OK;
}

static gpuc_status upload(struct put *put, const gpuc_value *value, struct failure *err)
{
    struct cli *cli = put->cli;
    TRY(cli_connect(cli, err));
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    if (!put->load)
        return gpuc_put(cli->conn, put->destination.name, value, &transfer, &err->library);
    TRY(gpuc_load_write(put->load, 0, value, &transfer, &err->library));
    if (interrupted)
        return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    return gpuc_load_commit(put->load, &err->library);
}

static gpuc_status conclude(struct cli *cli, const char *name, struct failure *err)
{
    progress_clear();
    TRY(cli_save_if_asked(cli, name, err));
    if (!cli->options->json)
        return GPUC_OK;
    gpuc_value *stored;
    TRY(gpuc_name_describe(cli->conn, name, &stored, &err->library));
    json_value(stored, false);
    gpuc_value_free(stored);
    return GPUC_OK;
}

static gpuc_status put_files(struct put *put, struct dataset *dataset, struct failure *err)
{
    struct cli *cli = put->cli;
    const struct words *operands = &cli->options->operands;
    struct format_options file = cli->options->file;
    file.takes_bundle = !cli->options->append;
    file.destination = &put->destination;
    if (cli->options->append)
        TRY(begin_load(put, err));
    TRY(cli_read_files(operands->items + 1, operands->count - 1, file, dataset, err));
    if (dataset->is_bundle)
        return named_tensors_put(cli, put->destination.name, &dataset->value, err);
    if (!dataset->is_delivered)
        TRY(upload(put, &dataset->value, err));
    return conclude(cli, put->destination.name, err);
}

gpuc_status command_put(struct cli *cli, struct failure *err)
{
    const char *const *operands = cli->options->operands.items;
    bool is_mesh = mesh_is_meant(operands[1], &cli->options->file);
    if (is_mesh && (cli->options->append || cli->options->operands.count > 2))
        return FAIL_USAGE(err, "a mesh is put from one file, and is not appended");
    if (is_mesh)
        return put_mesh(cli, operands[0], operands[1], err);
    if (cli->options->render.origin)
        return FAIL_USAGE(err, "--origin is only for an OBJ file");
    struct put put = {{operands[0], cli->options->device, NULL, write_rows, locate_daemon}, cli};
    struct dataset dataset = {0};
    gpuc_status status = put_files(&put, &dataset, err);
    gpuc_load_free(put.load);
    dataset_fini(&dataset);
    return status;
}
