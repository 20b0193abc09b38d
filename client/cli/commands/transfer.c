/* put and get: between a file and a name. */
#include "cli/commands/commands.h"
#include "cli/commands/named_tensors.h"
#include "cli/commands/resident_mesh.h"
#include "cli/output/json.h"
#include "cli/output/preview.h"
#include "cli/output/progress.h"

static gpuc_status upload(struct cli *cli, const char *name, const gpuc_value *value,
                          struct failure *err)
{
    TRY(cli_connect(cli, err));
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    TRY(gpuc_put(cli->conn, name, value, &transfer, &err->library));
    TRY(cli_save_if_asked(cli, name, err));
    if (!cli->options->json)
        return GPUC_OK;
    gpuc_value *stored;
    TRY(gpuc_name_describe(cli->conn, name, &stored, &err->library));
    json_value(stored, false);
    gpuc_value_free(stored);
    return GPUC_OK;
}

gpuc_status command_put(struct cli *cli, struct failure *err)
{
    const char *const *operands = cli->options->operands.items;
    if (mesh_is_meant(operands[1], &cli->options->file))
        return put_mesh(cli, operands[0], operands[1], err);
    if (cli->options->render.origin)
        return FAIL_USAGE(err, "--origin is only for an OBJ file");
    struct dataset dataset;
    struct format_options file = cli->options->file;
    file.takes_bundle = true;
    gpuc_status status = cli_read_file(operands[1], file, &dataset, err);
    if (status == GPUC_OK)
        status =
            (dataset.is_bundle ? named_tensors_put : upload)(cli, operands[0], &dataset.value, err);
    dataset_fini(&dataset);
    return status;
}

static gpuc_status preview_name(struct cli *cli, const char *name, struct failure *err)
{
    gpuc_handle handle;
    TRY(gpuc_name_open(cli->conn, name, &handle, &err->library));
    gpuc_status status = preview_print(cli, handle, err);
    gpuc_release(cli->conn, handle, NULL);
    return status;
}

gpuc_status command_get(struct cli *cli, struct failure *err)
{
    const struct cli_options *options = cli->options;
    const char *name = options->operands.items[0];
    const char *path = options->output ? options->output : "-";
    TRY(format_check_output(path, &options->file, err));
    if (format_writes_bundles(path, &options->file))
        return named_tensors_get(cli, path, err);
    if (options->operands.count > 1)
        return FAIL_USAGE(err, "get takes one NAME, unless it writes a safetensors file");
    TRY(cli_connect(cli, err));
    if (!options->output && preview_is_wanted(cli, &options->file))
        return preview_name(cli, name, err);
    gpuc_transfer_options transfer = progress_transfer("downloading");
    gpuc_value *value;
    TRY(gpuc_get(cli->conn, name, &transfer, &value, &err->library));
    bool is_inline = options->json && !options->output;
    gpuc_status status = is_inline ? GPUC_OK : format_write(path, &options->file, value, err);
    if (status == GPUC_OK && options->json)
        json_value(value, is_inline);
    gpuc_value_free(value);
    return status;
}
