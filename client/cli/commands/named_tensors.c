/* Both directions use one pipeline for all the names, which makes them one transaction. */
#include "cli/commands/named_tensors.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/commands/tensor_name.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

static bool append_text(struct buffer *text, const char *part)
{
    return buffer_append(text, part, strlen(part));
}

static gpuc_status run_text(struct cli *cli, struct buffer *text, const gpuc_arg *args,
                            size_t n_args, gpuc_job **job, struct failure *err)
{
    if (!buffer_append(text, "", 1))
        return FAIL_MEMORY(err);
    gpuc_request request = {sizeof(request), .text = text->data, .args = args, .n_args = n_args};
    return cli_request(cli, &request, job, err);
}

/* What a load holds until it ends. */
struct loading {
    struct dataset memory;
    struct buffer text;
    gpuc_arg *args;
    size_t n_args;
    gpuc_job *job;
};

static gpuc_status upload_tensor(struct cli *cli, struct loading *loading, const char *prefix,
                                 gpuc_array array, struct failure *err)
{
    const char *name = dataset_adopt(&loading->memory, tensor_name_encode(prefix, array.name));
    if (!name || !append_text(&loading->text, name) || !append_text(&loading->text, " = ") ||
        !append_text(&loading->text, name) || !append_text(&loading->text, "\n"))
        return FAIL_MEMORY(err);
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    array.name = NULL;
    gpuc_handle handle;
    TRY(gpuc_upload(cli->conn, &(gpuc_value){GPUC_ARRAY, 1, &array}, &transfer, &handle,
                    &err->library));
    loading->args[loading->n_args++] = gpuc_arg_handle(name, handle);
    return GPUC_OK;
}

static void print_loaded(const struct loading *loading)
{
    json_open(NULL, '{');
    json_open("names", '[');
    for (size_t i = 0; i < loading->n_args; i++)
        json_string(NULL, loading->args[i].name);
    json_close(']');
    json_close('}');
}

static gpuc_status load(struct cli *cli, struct loading *loading, const char *prefix,
                        const gpuc_value *bundle, struct failure *err)
{
    loading->args = dataset_alloc(&loading->memory, bundle->n_arrays, sizeof(gpuc_arg));
    if (!loading->args)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < bundle->n_arrays; i++)
        TRY(upload_tensor(cli, loading, prefix, bundle->arrays[i], err));
    TRY(run_text(cli, &loading->text, loading->args, loading->n_args, &loading->job, err));
    for (size_t i = 0; i < loading->n_args; i++)
        TRY(cli_save_if_asked(cli, loading->args[i].name, err));
    if (cli->options->json)
        print_loaded(loading);
    return GPUC_OK;
}

gpuc_status bundle_put(struct cli *cli, const char *prefix, const gpuc_value *bundle,
                       struct failure *err)
{
    for (const char *at = prefix; *at; at++)
        if (*at != '_' && !(at == prefix ? isalpha : isalnum)((unsigned char)*at))
            return FAIL(err, GPUC_E_INVALID,
                        "'%s' is not a name: that is letters, digits and '_', with no digit first",
                        excerpt(span_of(prefix)).text);
    if (bundle->n_arrays == 0)
        return FAIL(err, GPUC_E_INVALID, "the file holds no tensors");
    TRY(cli_connect(cli, err));
    struct loading loading = {0};
    gpuc_status status = load(cli, &loading, prefix, bundle, err);
    for (size_t i = 0; i < loading.n_args; i++)
        gpuc_release(cli->conn, loading.args[i].as.handle, NULL);
    gpuc_job_free(loading.job);
    free(loading.text.data);
    dataset_fini(&loading.memory);
    return status;
}

/* What a save holds until it ends. */
struct saving {
    struct dataset bundle; /* with room for each name under each operand */
    struct buffer text;
    gpuc_value *listed;
    size_t n_listed, n_picked;
    gpuc_job *job;
    gpuc_value **values;
};

static gpuc_status pick(struct saving *saving, const gpuc_value *named, size_t prefix_bytes,
                        struct failure *err)
{
    if (named->kind != GPUC_ARRAY)
        return FAIL(err, GPUC_E_TYPE, "'%s' is a %s, not an array", named->name,
                    kind_name(named->kind));
    const char *name =
        dataset_adopt(&saving->bundle, tensor_name_decode(named->name + prefix_bytes));
    if (!name || !append_text(&saving->text, named->name) || !append_text(&saving->text, "\n"))
        return FAIL_MEMORY(err);
    saving->bundle.arrays[saving->n_picked++].name = name;
    return GPUC_OK;
}

static gpuc_status pick_operand(struct saving *saving, const char *operand, struct failure *err)
{
    size_t length = strlen(operand), n_before = saving->n_picked;
    for (size_t i = 0; i < saving->n_listed; i++)
        if (saving->listed[i].kind != GPUC_PIPELINE && strcmp(saving->listed[i].name, operand) == 0)
            return pick(saving, &saving->listed[i], 0, err);
    for (size_t i = 0; i < saving->n_listed; i++) {
        const char *name = saving->listed[i].name;
        if (strncmp(name, operand, length) == 0 &&
            strstr(name + length, NAME_SEPARATOR) == name + length)
            TRY(pick(saving, &saving->listed[i], length + strlen(NAME_SEPARATOR), err));
    }
    if (saving->n_picked == n_before)
        return FAIL(err, GPUC_E_NOT_FOUND, "no array is named '%s' or '%s" NAME_SEPARATOR "...'",
                    operand, operand);
    return GPUC_OK;
}

static gpuc_status download_picked(struct cli *cli, struct saving *saving, struct failure *err)
{
    TRY(run_text(cli, &saving->text, NULL, 0, &saving->job, err));
    saving->values = dataset_alloc(&saving->bundle, saving->n_picked, sizeof(gpuc_value *));
    if (!saving->values)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < saving->n_picked; i++) {
        gpuc_transfer_options transfer = progress_transfer("downloading");
        TRY(gpuc_job_download(saving->job, i, &transfer, &saving->values[i], &err->library));
        const char *name = saving->bundle.arrays[i].name;
        saving->bundle.arrays[i] = saving->values[i]->arrays[0];
        saving->bundle.arrays[i].name = name;
    }
    saving->bundle.value.n_arrays = saving->n_picked;
    return GPUC_OK;
}

static void print_saved(const gpuc_value *bundle)
{
    json_open(NULL, '{');
    json_open("tensors", '[');
    for (size_t i = 0; i < bundle->n_arrays; i++) {
        json_open(NULL, '{');
        json_array_members(&bundle->arrays[i], false);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static gpuc_status save(struct cli *cli, struct saving *saving, const char *path,
                        struct failure *err)
{
    const struct options *options = cli->options;
    TRY(gpuc_name_list(cli->conn, &saving->listed, &saving->n_listed, &err->library));
    TRY(dataset_shape(&saving->bundle, GPUC_TABLE, saving->n_listed * options->operands.count,
                      err));
    for (size_t i = 0; i < options->operands.count; i++)
        TRY(pick_operand(saving, options->operands.items[i], err));
    TRY(download_picked(cli, saving, err));
    TRY(format_write(path, &options->file, &saving->bundle.value, err));
    if (options->json && options->output)
        print_saved(&saving->bundle.value);
    return GPUC_OK;
}

gpuc_status bundle_get(struct cli *cli, const char *path, struct failure *err)
{
    TRY(cli_connect(cli, err));
    struct saving saving = {0};
    gpuc_status status = save(cli, &saving, path, err);
    for (size_t i = 0; saving.values && i < saving.n_picked; i++)
        gpuc_value_free(saving.values[i]);
    gpuc_job_free(saving.job);
    gpuc_list_free(saving.listed);
    free(saving.text.data);
    dataset_fini(&saving.bundle);
    return status;
}
