/* ls, info, rm and save. */
#include "cli/commands/names.h"

#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/commands/selection.h"
#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "formats/element.h"

static void add_row(struct grid *grid, const gpuc_value *value)
{
    grid_add(grid, ALIGN_LEFT, span_of(value->name));
    if (value->kind == GPUC_ARRAY) {
        grid_add(grid, ALIGN_LEFT, span_of(gpuc_array_type(value->arrays).text));
        grid_addf(grid, ALIGN_LEFT, "%s", shape_label(value->arrays).text);
    } else if (value->kind == GPUC_TABLE) {
        grid_add(grid, ALIGN_LEFT, span_of(kind_name(value->kind)));
        grid_addf(grid, ALIGN_LEFT, "[%" PRId64 ", %zu]", value_rows(value), value->n_arrays);
    } else {
        grid_add(grid, ALIGN_LEFT, span_of(kind_name(value->kind)));
        grid_add(grid, ALIGN_LEFT, span_of(value->signature));
    }
    grid_add(grid, ALIGN_LEFT, span_of(value->device));
    grid_add_bytes(grid, value->size_bytes);
    grid_add(grid, ALIGN_LEFT, span_of(saved_name(value->saved)));
}

gpuc_status names_print(const struct cli *cli, const gpuc_value *values, size_t n_values,
                        struct failure *err)
{
    if (cli->options->json) {
        json_open(NULL, '[');
        for (size_t i = 0; i < n_values; i++)
            json_value(&values[i], false);
        json_close(']');
        return GPUC_OK;
    }
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "name type shape device >size saved");
    for (size_t i = 0; i < n_values; i++)
        add_row(&grid, &values[i]);
    return grid_finish(&grid, stdout, err);
}

gpuc_status command_ls(struct cli *cli, struct failure *err)
{
    TRY(cli_connect(cli, err));
    struct name_selection selection = {0};
    gpuc_status status = selection_make(&selection, cli, err);
    if (status == GPUC_OK)
        status = names_print(cli, selection.values, selection.count, err);
    selection_fini(&selection);
    return status;
}

static gpuc_status print_info(struct cli *cli, gpuc_handle handle, const gpuc_value *value,
                              struct failure *err)
{
    if (value->kind == GPUC_TABLE)
        return columns_print(cli, handle, value, err);
    if (!cli->options->json)
        return names_print(cli, value, 1, err);
    json_value(value, false);
    return GPUC_OK;
}

static gpuc_saved saved_state(struct cli *cli, const char *name)
{
    gpuc_value *value;
    if (gpuc_name_describe(cli->conn, name, &value, NULL) != GPUC_OK)
        return GPUC_UNSAVED; /* it has just been removed */
    gpuc_saved saved = value->saved;
    gpuc_value_free(value);
    return saved;
}

/* Opens a handle, so that all it prints is of one value even while others change the name. */
gpuc_status command_info(struct cli *cli, struct failure *err)
{
    const char *name = cli->options->operands.items[0];
    gpuc_handle handle;
    TRY(cli_connect(cli, err));
    gpuc_status status = gpuc_name_open(cli->conn, name, &handle, &err->library);
    if (status == GPUC_E_NOT_FOUND) {
        failure_clear(err);
        return command_ls(cli, err); /* it may be a prefix */
    }
    TRY(status);
    gpuc_value *value;
    status = gpuc_describe(cli->conn, handle, &value, &err->library);
    if (status == GPUC_OK) {
        gpuc_value named = *value;
        named.name = name;
        named.saved = saved_state(cli, name);
        status = print_info(cli, handle, &named, err);
    }
    gpuc_value_free(value);
    gpuc_release(cli->conn, handle, NULL);
    return status;
}

typedef gpuc_status names_action(struct cli *cli, const char *const *names, size_t count,
                                 struct failure *err);

static void print_acted_on(const char *json_key, const char *const *names, size_t count)
{
    json_open(NULL, '{');
    json_open(json_key, '[');
    for (size_t i = 0; i < count; i++)
        json_string(NULL, names[i]);
    json_close(']');
    json_close('}');
}

/* An action changes nothing if a name is missing, so prefixes are sought only then. */
static gpuc_status act_on_names(struct cli *cli, names_action *act, const char *json_key,
                                struct failure *err)
{
    const char *const *names = cli->options->operands.items;
    size_t count = cli->options->operands.count;
    TRY(cli_connect(cli, err));
    struct name_selection selection = {0};
    gpuc_status status = act(cli, names, count, err);
    if (status == GPUC_E_NOT_FOUND) {
        failure_clear(err);
        status = selection_make(&selection, cli, err);
        names = selection.names;
        count = selection.count;
        if (status == GPUC_OK)
            status = act(cli, names, count, err);
    }
    if (status == GPUC_OK && cli->options->json)
        print_acted_on(json_key, names, count);
    selection_fini(&selection);
    return status;
}

static gpuc_status remove_names(struct cli *cli, const char *const *names, size_t count,
                                struct failure *err)
{
    return gpuc_name_remove(cli->conn, names, count, &err->library);
}

static void note_unsaved(const gpuc_value *unsaved, size_t count)
{
    fputs("gpucli: note: a saved function uses names that a restart would lose or set back; "
          "keep them with 'gpucli save",
          stderr);
    for (size_t i = 0; i < count; i++) {
        fputc(' ', stderr);
        print_safely(stderr, unsaved[i].name);
    }
    fputs("'\n", stderr);
}

static gpuc_status save_names(struct cli *cli, const char *const *names, size_t count,
                              struct failure *err)
{
    gpuc_value *unsaved;
    size_t n_unsaved;
    TRY(gpuc_save_with_report(cli->conn, names, count, &unsaved, &n_unsaved, &err->library));
    if (n_unsaved > 0)
        note_unsaved(unsaved, n_unsaved);
    gpuc_list_free(unsaved);
    return GPUC_OK;
}

gpuc_status command_rm(struct cli *cli, struct failure *err)
{
    return act_on_names(cli, remove_names, "removed", err);
}

gpuc_status command_save(struct cli *cli, struct failure *err)
{
    return act_on_names(cli, save_names, "saved", err);
}
