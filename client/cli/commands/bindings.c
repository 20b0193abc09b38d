#include "cli/commands/bindings.h"

#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/output/progress.h"

static const char *value_of(const char *binding)
{
    return strchr(binding, '=') + 1;
}

/* Text that is no number or bool is a file, whose handle comes later. */
static gpuc_arg parse_value(const char *text)
{
    char *end;
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0)
        return gpuc_arg_bool(NULL, *text == 't');
    errno = 0;
    int64_t integer = strtoll(text, &end, 10);
    if (!*end && errno == 0)
        return gpuc_arg_int(NULL, integer);
    errno = 0;
    uint64_t large = strtoull(text, &end, 10);
    if (!*end && errno == 0 && isdigit((unsigned char)*text))
        return gpuc_arg_uint(NULL, large);
    double real = strtod(text, &end);
    return *end ? gpuc_arg_handle(NULL, 0) : gpuc_arg_float(NULL, real);
}

static bool spells_list(const char *text)
{
    return text[0] == '[' && text[strlen(text) - 1] == ']' && access(text, F_OK) != 0;
}

/* Checks a list, and gives its kind and length. */
static bool measure_list(const char *text, bool *has_float, size_t *count)
{
    static const char spaces[] = " \t\r\n";
    bool has_large = false;
    const char *at = text + 1 + strspn(text + 1, spaces);
    for (bool more = *at != ']'; more; at += more, ++*count) {
        char *end, *integer_end;
        (void)strtod(at, &end);
        if (end == at)
            return false;
        errno = 0;
        (void)strtoll(at, &integer_end, 10);
        *has_float |= integer_end != end;
        has_large |= errno == ERANGE;
        at = end + strspn(end, spaces);
        more = *at == ',';
    }
    return strcmp(at, "]") == 0 && (*has_float || !has_large);
}

static gpuc_status parse_list(const char *text, gpuc_arg *arg, struct failure *err)
{
    bool has_float = false;
    size_t count = 0;
    if (!measure_list(text, &has_float, &count))
        return FAIL_USAGE(
            err, "-a takes a flat list of floats or of i64, such as [0.5, 2], not '%.60s'", text);
    void *items = calloc(count + 1, has_float ? sizeof(double) : sizeof(int64_t));
    if (!items)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < count; i++, text = strchr(text + 1, ',')) {
        if (has_float)
            ((double *)items)[i] = strtod(text + 1, NULL);
        else
            ((int64_t *)items)[i] = strtoll(text + 1, NULL, 10);
    }
    *arg = has_float ? (gpuc_arg){NULL, GPUC_ARG_FLOATS, {.reals = {items, count}}}
                     : (gpuc_arg){NULL, GPUC_ARG_INTS, {.integers = {items, count}}};
    return GPUC_OK;
}

static gpuc_status add(struct bindings *bindings, const char *binding, bool is_string,
                       struct failure *err)
{
    size_t name_size = strcspn(binding, "=");
    if (name_size == 0 || !binding[name_size] || (!is_string && !*value_of(binding)))
        return FAIL_USAGE(err, "%s, not '%s'",
                          is_string ? "-s takes NAME=TEXT" : "-a takes NAME=FILE or NAME=NUMBER",
                          binding);
    gpuc_arg *arg = &bindings->args[bindings->count];
    if (is_string)
        *arg = gpuc_arg_string(NULL, value_of(binding));
    else if (spells_list(value_of(binding)))
        TRY(parse_list(value_of(binding), arg, err));
    else
        *arg = parse_value(value_of(binding));
    bindings->count++;
    arg->name = strndup(binding, name_size);
    if (!arg->name)
        return FAIL_MEMORY(err);
    for (const gpuc_arg *other = bindings->args; other < arg; other++)
        if (strcmp(other->name, arg->name) == 0)
            return FAIL_USAGE(err, "'%s' is bound twice", arg->name);
    return GPUC_OK;
}

static gpuc_status share_options(struct bindings *bindings, const struct cli_options *options,
                                 struct failure *err)
{
    size_t n_from_stdin = 0;
    bindings->output = options->file;
    for (size_t i = 0; i < options->values.count; i++) {
        n_from_stdin += strcmp(value_of(options->values.items[i]), "-") == 0;
        if (bindings->args[i].kind == GPUC_ARG_HANDLE) {
            bindings->output.delimiter = NULL;
            bindings->output.no_header = false;
        }
    }
    if (n_from_stdin > 0 && !(options->output && strcmp(options->output, "-") == 0))
        bindings->output.format = NULL;
    return n_from_stdin > 1 ? FAIL_USAGE(err, "only one -a can read standard input") : GPUC_OK;
}

gpuc_status bindings_parse(struct bindings *bindings, const struct cli_options *options,
                           struct failure *err)
{
    bindings->args = calloc(options->values.count + options->strings.count + 1, sizeof(gpuc_arg));
    if (!bindings->args)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < options->values.count; i++)
        TRY(add(bindings, options->values.items[i], false, err));
    for (size_t i = 0; i < options->strings.count; i++)
        TRY(add(bindings, options->strings.items[i], true, err));
    return share_options(bindings, options, err);
}

static gpuc_status upload_file(struct cli *cli, const char *path, struct format_options file,
                               gpuc_handle *handle, struct failure *err)
{
    struct dataset dataset;
    gpuc_status status = cli_read_files(&path, 1, file, &dataset, err);
    if (status == GPUC_OK)
        status = cli_connect(cli, err);
    gpuc_transfer_options transfer = progress_transfer("uploading");
    transfer.device = cli->options->device;
    if (status == GPUC_OK)
        status = gpuc_upload(cli->conn, &dataset.value, &transfer, handle, &err->library);
    dataset_fini(&dataset);
    return status;
}

gpuc_status bindings_upload(struct bindings *bindings, struct cli *cli, struct failure *err)
{
    for (size_t i = 0; i < cli->options->values.count; i++) {
        const char *path = value_of(cli->options->values.items[i]);
        struct format_options file = cli->options->file;
        if (bindings->output.format || strcmp(path, "-") != 0)
            file.format = NULL;
        if (bindings->args[i].kind == GPUC_ARG_HANDLE)
            TRY(upload_file(cli, path, file, &bindings->args[i].as.handle, err));
    }
    return cli_connect(cli, err);
}

void bindings_fini(struct bindings *bindings, struct cli *cli)
{
    for (size_t i = 0; i < bindings->count; i++) {
        if (bindings->args[i].kind == GPUC_ARG_HANDLE && cli->conn)
            gpuc_release(cli->conn, bindings->args[i].as.handle, NULL);
        if (bindings->args[i].kind == GPUC_ARG_INTS)
            free((void *)bindings->args[i].as.integers.items);
        if (bindings->args[i].kind == GPUC_ARG_FLOATS)
            free((void *)bindings->args[i].as.reals.items);
        free((char *)bindings->args[i].name);
    }
    free(bindings->args);
}
