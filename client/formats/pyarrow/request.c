/* cJSON adds nothing to a NULL, and gives NULL when out of memory, so these give whether all went
 * in. */
#include "formats/pyarrow/request.h"

#include <unistd.h>

#include "formats/csv/scan.h"

static bool add_text(cJSON *object, const char *key, const char *text)
{
    return text ? cJSON_AddStringToObject(object, key, text) : cJSON_AddNullToObject(object, key);
}

static bool push_text(cJSON *array, const char *text)
{
    return array &&
           cJSON_AddItemToArray(array, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static gpuc_status add_list(cJSON *settings, const char *key, const char *flag,
                            struct dataset *dataset, struct failure *err)
{
    struct csv_list list;
    TRY(csv_list_parse(flag, dataset, &list, err));
    cJSON *items = cJSON_AddArrayToObject(settings, key);
    bool is_whole = items;
    for (size_t i = 0; i < list.count; i++)
        is_whole &= push_text(items, list.items[i]);
    return is_whole ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_status add_settings(cJSON *settings, const struct reading *reading, struct failure *err)
{
    const struct format_options *options = reading->options;
    TRY(add_list(settings, "names", options->names, reading->dataset, err));
    TRY(add_list(settings, "columns", options->columns, reading->dataset, err));
    TRY(add_list(settings, "excepted", options->except, reading->dataset, err));
    bool is_whole = cJSON_AddBoolToObject(settings, "decimals_as_f64", options->decimals_as_f64) &&
                    cJSON_AddBoolToObject(settings, "round_times", options->round_times) &&
                    cJSON_AddBoolToObject(settings, "ignore_metadata", options->ignore_metadata) &&
                    cJSON_AddBoolToObject(settings, "pad_lists", options->pad_lists);
    return is_whole ? GPUC_OK : FAIL_MEMORY(err);
}

/* What came from a pipe is reached through the copy that this process holds open. */
static bool add_files(cJSON *request, const struct file_set *files)
{
    cJSON *labels = cJSON_AddArrayToObject(request, "labels");
    cJSON *paths = cJSON_AddArrayToObject(request, "paths");
    bool is_whole = true;
    for (size_t i = 0; i < files->count; i++) {
        const struct set_file *file = &files->items[i];
        char copy[64];
        snprintf(copy, sizeof(copy), "/proc/%d/fd/%d", getpid(), file->input.fd);
        const char *path = file->input.opens_again ? file->path : copy;
        is_whole &= push_text(labels, input_label(file->path)) && push_text(paths, i ? path : NULL);
    }
    return is_whole;
}

static bool add_keys(cJSON *keys, const struct file_set *files)
{
    bool is_whole = keys;
    for (const struct partition_key *key = files->keys; key < files->keys + files->n_keys; key++) {
        cJSON *item = cJSON_AddObjectToObject(keys, key->name);
        cJSON *values = cJSON_AddArrayToObject(item, "values");
        is_whole &= add_text(item, "type", gpuc_type_name(key->type));
        for (size_t i = 0; i < files->count; i++)
            is_whole &= push_text(values, key->values[i]);
    }
    return is_whole;
}

static gpuc_status add_destination(cJSON *item, struct destination *destination,
                                   struct failure *err)
{
    gpuc_connect_options daemon;
    TRY(destination->locate(destination, &daemon, err));
    bool is_whole = add_text(item, "name", destination->name) &&
                    cJSON_AddBoolToObject(item, "append", destination->existing != NULL) &&
                    add_text(item, "device", destination->device) &&
                    add_text(item, "socket", daemon.socket_path) &&
                    add_text(item, "space", daemon.space) &&
                    cJSON_AddNumberToObject(item, "timeout_ms", (double)daemon.timeout_ms);
    return is_whole ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status helper_request_read(const struct reading *reading, const char *format, cJSON **request,
                                struct failure *err)
{
    *request = cJSON_CreateObject();
    if (!add_text(*request, "read", format) || !add_files(*request, reading->files) ||
        !add_keys(cJSON_AddObjectToObject(*request, "keys"), reading->files))
        return FAIL_MEMORY(err);
    TRY(add_settings(cJSON_AddObjectToObject(*request, "settings"), reading, err));
    struct destination *destination = reading->options->destination;
    return destination
               ? add_destination(cJSON_AddObjectToObject(*request, "destination"), destination, err)
               : GPUC_OK;
}

gpuc_status helper_request_write(const char *format, cJSON **request, struct failure *err)
{
    *request = cJSON_CreateObject();
    return add_text(*request, "write", format) ? GPUC_OK : FAIL_MEMORY(err);
}
