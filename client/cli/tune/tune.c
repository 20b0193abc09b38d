/* tune: shows a device's tuning values, resets them, or searches for better ones and keeps those.
 */
#include <stdlib.h>

#include "cli/commands/commands.h"
#include "cli/output/progress.h"
#include "cli/tune/report.h"
#include "cli/tune/testbed.h"

enum {
    DEFAULT_BUDGET_S = 120
};

struct tune {
    struct cli *cli;
    gpuc_tuning *start;
    gpuc_device *devices;
    const gpuc_device *device; /* the one being tuned */
    struct testbed testbed;
    struct tune_search search;
    struct byte_buffer unsearched; /* the names of the settings that time ran out for */
};

static bool suits(const struct searched_setting *searched, const gpuc_device *device)
{
    return searched->kinds & (strcmp(device->kind, "gpu") == 0 ? ON_GPU : ON_CPU);
}

/* Why a setting cannot be searched, or NULL. */
static const char *find_obstacle(const struct tune *tune, const char *name)
{
    const gpuc_setting *setting = search_setting(&tune->search, name);
    if (!setting)
        return "no tuning value has that name; see 'gpucli tune --show'";
    if (strcmp(setting->source, "environment") == 0)
        return "GPUC_TUNING sets it in the daemon's environment";
    for (const struct searched_setting *searched = searched_settings; searched->name; searched++)
        if (strcmp(searched->name, name) == 0 && suits(searched, tune->device))
            return NULL;
    return "no workload measures it on this kind of device";
}

static gpuc_status check_operands(const struct tune *tune, struct failure *err)
{
    const struct words *names = &tune->cli->options->operands;
    for (size_t i = 0; i < names->count; i++) {
        const char *obstacle = find_obstacle(tune, names->items[i]);
        if (obstacle)
            return FAIL(err, GPUC_E_INVALID, "cannot search '%s': %s", names->items[i], obstacle);
    }
    return GPUC_OK;
}

static bool is_wanted(const struct tune *tune, const struct searched_setting *searched)
{
    const struct words *names = &tune->cli->options->operands;
    bool is_named = names->count == 0;
    for (size_t i = 0; i < names->count; i++)
        is_named |= strcmp(names->items[i], searched->name) == 0;
    return is_named && suits(searched, tune->device) && !find_obstacle(tune, searched->name);
}

static gpuc_status search_all(struct tune *tune, struct failure *err)
{
    progress_start("tuning");
    for (const struct searched_setting *searched = searched_settings; searched->name; searched++) {
        gpuc_status status =
            is_wanted(tune, searched) ? search_improve(&tune->search, searched, err) : GPUC_OK;
        if (status != GPUC_OK && status != GPUC_E_TIMEOUT)
            return status;
        if (status == GPUC_E_TIMEOUT &&
            !buffer_append(&tune->unsearched, &searched->name, sizeof(searched->name)))
            return FAIL_MEMORY(err);
    }
    progress_clear();
    return GPUC_OK;
}

/* Moves the settings that have changed to the front of the search's, and saves those. */
static gpuc_status keep_winners(struct tune *tune, struct failure *err)
{
    gpuc_setting *settings = tune->search.settings;
    size_t n_changed = 0;
    for (size_t i = 0; i < tune->start->n_settings; i++)
        if (settings[i].value != tune->start->settings[i].value)
            settings[n_changed++] = settings[i];
    if (n_changed == 0)
        return GPUC_OK;
    return gpuc_tuning_set(tune->cli->conn, tune->device->name, settings, n_changed,
                           GPUC_TUNING_SAVE, &err->library);
}

static gpuc_status find_device(struct tune *tune, struct failure *err)
{
    size_t n_devices;
    TRY(gpuc_device_list(tune->cli->conn, &tune->devices, &n_devices, &err->library));
    for (size_t i = 0; i < n_devices; i++)
        if (strcmp(tune->devices[i].name, tune->start->device) == 0)
            tune->device = &tune->devices[i];
    if (!tune->device)
        return FAIL(err, GPUC_E_NOT_FOUND, "the daemon does not list %s", tune->start->device);
    return GPUC_OK;
}

static gpuc_status search_and_keep(struct tune *tune, double budget_s, struct failure *err)
{
    gpuc_connection *conn = tune->cli->conn;
    /* Sends an empty change, so that a user who may not tune is refused before the search. */
    TRY(gpuc_tuning_set(conn, tune->start->device, NULL, 0, 0, &err->library));
    TRY(find_device(tune, err));
    size_t count = tune->start->n_settings;
    tune->search =
        (struct tune_search){&tune->testbed.trials, calloc(count, sizeof(gpuc_setting)), count};
    if (!tune->search.settings)
        return FAIL_MEMORY(err);
    memcpy(tune->search.settings, tune->start->settings, count * sizeof(gpuc_setting));
    TRY(check_operands(tune, err));
    TRY(testbed_init(&tune->testbed, gpuc_socket_path(conn), tune->device, tune->start, budget_s,
                     err));
    TRY(search_all(tune, err));
    TRY(keep_winners(tune, err));
    return report_search(tune->cli, tune->start, &tune->search.attempts, &tune->unsearched, err);
}

static gpuc_status read_options(const struct cli_options *options, double *budget_s,
                                struct failure *err)
{
    const struct tune_options *own = &options->tune;
    if (own->show + own->reset + (own->budget || options->operands.count > 0) > 1)
        return FAIL_USAGE(err, "tune does one of --show, --reset and a search");
    *budget_s = DEFAULT_BUDGET_S;
    return own->budget ? options_parse_seconds("--budget", own->budget, budget_s, err) : GPUC_OK;
}

static gpuc_status run(struct tune *tune, struct failure *err)
{
    struct cli *cli = tune->cli;
    const struct cli_options *options = cli->options;
    double budget_s;
    TRY(read_options(options, &budget_s, err));
    TRY(cli_connect(cli, err));
    if (options->tune.reset)
        TRY(gpuc_tuning_set(cli->conn, options->device, NULL, 0,
                            GPUC_TUNING_RESET | GPUC_TUNING_SAVE, &err->library));
    TRY(gpuc_tuning_get(cli->conn, options->device, &tune->start, &err->library));
    if (*tune->start->problem)
        print_note("ignoring the tuned values", tune->start->problem);
    if (options->tune.show || (options->tune.reset && options->json))
        return report_values(cli, tune->start, err);
    return options->tune.reset ? GPUC_OK : search_and_keep(tune, budget_s, err);
}

gpuc_status command_tune(struct cli *cli, struct failure *err)
{
    struct tune tune = {cli};
    gpuc_status status = run(&tune, err);
    testbed_fini(&tune.testbed);
    free(tune.unsearched.data);
    free(tune.search.attempts.data);
    free(tune.search.settings);
    gpuc_list_free(tune.devices);
    gpuc_list_free(tune.start);
    return status;
}
