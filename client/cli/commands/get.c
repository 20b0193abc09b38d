/* get: from a name to a file. */
#include "cli/commands/commands.h"
#include "cli/commands/named_tensors.h"
#include "cli/output/json.h"
#include "cli/output/preview.h"
#include "cli/output/progress.h"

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
