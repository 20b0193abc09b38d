/* Both directions use one pipeline for all the names, which makes them one transaction. */
#include "cli/commands/named_tensors.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/commands/tensor_name.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

static bool append_text(struct byte_buffer *text, const char *part)
{
    return buffer_append(text, part, strlen(part));
}

static gpuc_status run_text(struct cli *cli, struct byte_buffer *text, const gpuc_arg *args,
                            size_t n_args, gpuc_job **job, struct failure *err)
{
    if (!buffer_append(text, "", 1))
        return FAIL_MEMORY(err);
    gpuc_request request = {sizeof(request), .text = text->data, .args = args, .n_args = n_args};
    return cli_request(cli, &request, job, err);
}

/* What a put holds until it ends. */
struct tensors_put {
    struct dataset memory;
    struct byte_buffer text;
    gpuc_arg *args;
    size_t n_args;
    gpuc_job *job;
};

static gpuc_status upload_tensor(struct cli *cli, struct tensors_put *put, const char *prefix,
                                 gpuc_array array, struct failure *err)
{
    const char *name = dataset_adopt(&put->memory, tensor_name_encode(prefix, array.name));
    if (!name || !append_text(&put->text, name) || !append_text(&put->text, " = ") ||
        !append_text(&put->text, name) || !append_text(&put->text, "\n"))
        return FAIL_MEMORY(err);
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    array.name = NULL;
    gpuc_handle handle;
    TRY(gpuc_upload(cli->conn, &(gpuc_value){GPUC_ARRAY, 1, &array}, &transfer, &handle,
                    &err->library));
    put->args[put->n_args++] = gpuc_arg_handle(name, handle);
    return GPUC_OK;
}

static void print_loaded(const struct tensors_put *put)
{
    json_open(NULL, '{');
    json_open("names", '[');
    for (size_t i = 0; i < put->n_args; i++)
        json_string(NULL, put->args[i].name);
    json_close(']');
    json_close('}');
}

static gpuc_status load(struct cli *cli, struct tensors_put *put, const char *prefix,
                        const gpuc_value *tensors, struct failure *err)
{
    put->args = dataset_alloc(&put->memory, tensors->n_arrays, sizeof(gpuc_arg));
    if (!put->args)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < tensors->n_arrays; i++)
        TRY(upload_tensor(cli, put, prefix, tensors->arrays[i], err));
    TRY(run_text(cli, &put->text, put->args, put->n_args, &put->job, err));
    for (size_t i = 0; i < put->n_args; i++)
        TRY(cli_save_if_asked(cli, put->args[i].name, err));
    if (cli->options->json)
        print_loaded(put);
    return GPUC_OK;
}

gpuc_status named_tensors_put(struct cli *cli, const char *prefix, const gpuc_value *tensors,
                              struct failure *err)
{
    for (const char *at = prefix; *at; at++)
        if (*at != '_' && !(at == prefix ? isalpha : isalnum)((unsigned char)*at))
            return FAIL(err, GPUC_E_INVALID,
                        "'%s' is not a name: that is letters, digits and '_', with no digit first",
                        excerpt(span_of(prefix)).text);
    if (tensors->n_arrays == 0)
        return FAIL(err, GPUC_E_INVALID, "the file holds no tensors");
    TRY(cli_connect(cli, err));
    struct tensors_put put = {0};
    gpuc_status status = load(cli, &put, prefix, tensors, err);
    for (size_t i = 0; i < put.n_args; i++)
        gpuc_release(cli->conn, put.args[i].as.handle, NULL);
    gpuc_job_free(put.job);
    free(put.text.data);
    dataset_fini(&put.memory);
    return status;
}

/* What a get holds until it ends. */
struct tensors_get {
    struct dataset tensors; /* with room for each name under each operand */
    struct byte_buffer text;
    gpuc_value *listed;
    size_t n_listed, n_picked;
    gpuc_job *job;
    gpuc_value **values;
};

static gpuc_status pick(struct tensors_get *get, const gpuc_value *named, size_t prefix_bytes,
                        struct failure *err)
{
    if (named->kind != GPUC_ARRAY)
        return FAIL(err, GPUC_E_TYPE, "'%s' is a %s, not an array", named->name,
                    kind_name(named->kind));
    const char *name = dataset_adopt(&get->tensors, tensor_name_decode(named->name + prefix_bytes));
    if (!name || !append_text(&get->text, named->name) || !append_text(&get->text, "\n"))
        return FAIL_MEMORY(err);
    get->tensors.arrays[get->n_picked++].name = name;
    return GPUC_OK;
}

static gpuc_status pick_operand(struct tensors_get *get, const char *operand, struct failure *err)
{
    size_t n_before = get->n_picked;
    for (size_t i = 0; i < get->n_listed; i++)
        if (get->listed[i].kind != GPUC_PIPELINE && strcmp(get->listed[i].name, operand) == 0)
            return pick(get, &get->listed[i], 0, err);
    for (size_t i = 0; i < get->n_listed; i++) {
        size_t start = tensor_name_start(get->listed[i].name, operand);
        if (start > 0)
            TRY(pick(get, &get->listed[i], start, err));
    }
    if (get->n_picked == n_before)
        return FAIL(err, GPUC_E_NOT_FOUND, "no array is named '%s' or '%s" NAME_SEPARATOR "...'",
                    operand, operand);
    return GPUC_OK;
}

static gpuc_status download_picked(struct cli *cli, struct tensors_get *get, struct failure *err)
{
    TRY(run_text(cli, &get->text, NULL, 0, &get->job, err));
    get->values = dataset_alloc(&get->tensors, get->n_picked, sizeof(gpuc_value *));
    if (!get->values)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < get->n_picked; i++) {
        gpuc_transfer_options transfer = progress_transfer("downloading");
        TRY(gpuc_job_download(get->job, i, &transfer, &get->values[i], &err->library));
        const char *name = get->tensors.arrays[i].name;
        get->tensors.arrays[i] = get->values[i]->arrays[0];
        get->tensors.arrays[i].name = name;
    }
    get->tensors.value.n_arrays = get->n_picked;
    return GPUC_OK;
}

static void print_saved(const gpuc_value *tensors)
{
    json_open(NULL, '{');
    json_open("tensors", '[');
    for (size_t i = 0; i < tensors->n_arrays; i++) {
        json_open(NULL, '{');
        json_array_members(&tensors->arrays[i], false);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static gpuc_status save(struct cli *cli, struct tensors_get *get, const char *path,
                        struct failure *err)
{
    const struct cli_options *options = cli->options;
    TRY(gpuc_name_list(cli->conn, &get->listed, &get->n_listed, &err->library));
    TRY(dataset_shape(&get->tensors, GPUC_TABLE, get->n_listed * options->operands.count, err));
    for (size_t i = 0; i < options->operands.count; i++)
        TRY(pick_operand(get, options->operands.items[i], err));
    TRY(download_picked(cli, get, err));
    TRY(format_write(path, &options->file, &get->tensors.value, err));
    if (options->json && options->output)
        print_saved(&get->tensors.value);
    return GPUC_OK;
}

gpuc_status named_tensors_get(struct cli *cli, const char *path, struct failure *err)
{
    TRY(cli_connect(cli, err));
    struct tensors_get get = {0};
    gpuc_status status = save(cli, &get, path, err);
    for (size_t i = 0; get.values && i < get.n_picked; i++)
        gpuc_value_free(get.values[i]);
    gpuc_job_free(get.job);
    gpuc_list_free(get.listed);
    free(get.text.data);
    dataset_fini(&get.tensors);
    return status;
}
