/* devices, stats and stop: the commands about the daemon itself. */
#include <inttypes.h>

#include "cli/commands/commands.h"
#include "cli/doctor/lacks.h"
#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "cli/snapshot.h"

static gpuc_status print_devices_json(const gpuc_device *devices, size_t n_devices)
{
    json_open(NULL, '[');
    for (size_t i = 0; i < n_devices; i++) {
        json_open(NULL, '{');
        json_string("name", devices[i].name);
        json_string("kind", devices[i].kind);
        json_string("model", devices[i].model);
        json_string("driver", devices[i].driver);
        json_unsigned("memory_bytes", devices[i].memory_bytes);
        json_unsigned("limit_bytes", devices[i].limit_bytes);
        json_unsigned("resident_bytes", devices[i].resident_bytes);
        json_unsigned("compute_units", devices[i].compute_units);
        json_bool("default", i == 0);
        json_open("lacks", '[');
        for (const struct lack *lack = all_lacks; lack->bit; lack++)
            if (devices[i].lacks & lack->bit)
                json_string(NULL, lack->word);
        json_close(']');
        json_close('}');
    }
    json_close(']');
    return GPUC_OK;
}

static gpuc_status print_devices(const struct cli *cli, const gpuc_device *devices,
                                 size_t n_devices, struct failure *err)
{
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "name model >memory >limit >resident driver lacks");
    for (size_t i = 0; i < n_devices; i++) {
        grid_add(&grid, ALIGN_LEFT, span_of(devices[i].name));
        grid_add(&grid, ALIGN_LEFT, span_of(devices[i].model));
        grid_add_bytes(&grid, devices[i].memory_bytes);
        grid_add_bytes(&grid, devices[i].limit_bytes);
        grid_add_bytes(&grid, devices[i].resident_bytes);
        grid_add(&grid, ALIGN_LEFT, span_of(devices[i].driver));
        grid_add(&grid, ALIGN_LEFT, span_of(lacks_words(devices[i].lacks).text));
    }
    return grid_finish(&grid, stdout, err);
}

gpuc_status command_devices(struct cli *cli, struct failure *err)
{
    gpuc_device *devices;
    size_t n_devices;
    TRY(cli_connect(cli, err));
    TRY(gpuc_device_list(cli->conn, &devices, &n_devices, &err->library));
    gpuc_status status = cli->options->json ? print_devices_json(devices, n_devices)
                                            : print_devices(cli, devices, n_devices, err);
    gpuc_list_free(devices);
    return status;
}

static gpuc_status print_counters_json(const gpuc_counter *counters, size_t n_counters)
{
    json_open(NULL, '{');
    for (size_t i = 0; i < n_counters; i++)
        json_unsigned(counters[i].name, counters[i].value);
    json_close('}');
    return GPUC_OK;
}

static gpuc_status print_counters(const struct cli *cli, const gpuc_counter *counters,
                                  size_t n_counters, struct failure *err)
{
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "counter >value");
    for (size_t i = 0; i < n_counters; i++) {
        grid_add(&grid, ALIGN_LEFT, span_of(counters[i].name));
        if (strstr(counters[i].name, "bytes"))
            grid_add_bytes(&grid, counters[i].value);
        else
            grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, counters[i].value);
    }
    return grid_finish(&grid, stdout, err);
}

static gpuc_status print_metrics(struct cli *cli, struct failure *err)
{
    if (cli->options->json)
        return FAIL_USAGE(err, "--prometheus and --json are two formats; choose one");
    struct snapshot snapshot = {0};
    gpuc_status status = snapshot_take(&snapshot, cli, err);
    if (status == GPUC_OK)
        snapshot_print_metrics(&snapshot);
    snapshot_fini(&snapshot);
    return status;
}

gpuc_status command_stats(struct cli *cli, struct failure *err)
{
    if (cli->options->prometheus)
        return print_metrics(cli, err);
    gpuc_counter *counters;
    size_t n_counters;
    TRY(cli_connect(cli, err));
    TRY(gpuc_counter_list(cli->conn, &counters, &n_counters, &err->library));
    gpuc_status status = cli->options->json ? print_counters_json(counters, n_counters)
                                            : print_counters(cli, counters, n_counters, err);
    gpuc_list_free(counters);
    return status;
}

gpuc_status command_stop(struct cli *cli, struct failure *err)
{
    TRY(cli_connect_existing(cli, err));
    TRY(gpuc_stop(cli->conn, &err->library));
    cli_disconnect(cli);
    if (cli->options->json) {
        json_open(NULL, '{');
        json_bool("stopped", true);
        json_close('}');
    }
    return GPUC_OK;
}
