/* top: a space's activity, its devices' memory and its largest names, drawn again and again. */
#include <inttypes.h>
#include <math.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/names.h"
#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"
#include "cli/snapshot.h"

#define CLEAR_SCREEN "\033[H\033[J"

enum {
    BAR_WIDTH = 20,
    USUAL_SCREEN_LINES = 24,
    FIXED_LINES = 9,  /* of a view, besides its devices and names */
    OWN_REQUESTS = 3, /* for each view: counters, devices and names */
};

static const char *const rates[] = {"requests",        "requests_failed", "kernel_launches",
                                    "kernel_compiles", "bytes_uploaded",  "bytes_downloaded"};

struct view {
    struct snapshot before, now;
    gpuc_value *names; /* largest first */
    size_t n_names;
};

static uint64_t per_second(const struct view *view, const char *counter)
{
    uint64_t change =
        snapshot_counter(&view->now, counter) - snapshot_counter(&view->before, counter);
    if (strcmp(counter, "requests") == 0)
        change -= OWN_REQUESTS;
    return (uint64_t)ceil((double)change / (view->now.time_s - view->before.time_s));
}

static gpuc_status print_rates(const struct view *view, struct failure *err)
{
    struct grid grid = {.aligned = true};
    grid_add_header(&grid,
                    ">requests/s >failed/s >kernels/s >compiles/s >uploaded/s >downloaded/s");
    for (size_t i = 0; i < ARRAY_LEN(rates); i++) {
        if (strstr(rates[i], "bytes"))
            grid_add_bytes(&grid, per_second(view, rates[i]));
        else
            grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, per_second(view, rates[i]));
    }
    return grid_finish(&grid, stdout, err);
}

static gpuc_status print_memory(const struct snapshot *now, struct failure *err)
{
    struct grid grid = {.aligned = true};
    grid_add_header(&grid, "device memory >resident >limit model");
    for (const gpuc_device *device = now->devices; device < now->devices + now->n_devices;
         device++) {
        char bar[BAR_WIDTH + 1] = "";
        for (uint64_t i = 0; i < BAR_WIDTH; i++)
            bar[i] = i * device->limit_bytes < device->resident_bytes * BAR_WIDTH ? '#' : '.';
        grid_add(&grid, ALIGN_LEFT, span_of(device->name));
        grid_add(&grid, ALIGN_LEFT, span_of(bar));
        grid_add_bytes(&grid, device->resident_bytes);
        grid_add_bytes(&grid, device->limit_bytes);
        grid_add(&grid, ALIGN_LEFT, span_of(device->model));
    }
    return grid_finish(&grid, stdout, err);
}

static size_t count_shown_names(const struct view *view)
{
    struct winsize screen = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen);
    size_t n_lines = screen.ws_row ? screen.ws_row : USUAL_SCREEN_LINES;
    size_t n_taken = FIXED_LINES + view->now.n_devices;
    size_t room = n_lines > n_taken ? n_lines - n_taken : 0;
    return view->n_names < room ? view->n_names : room;
}

static gpuc_status print_view(const struct cli *cli, const struct view *view, struct failure *err)
{
    const struct snapshot *now = &view->now;
    printf("%sspace %s   up %" PRIu64 " s   other clients %" PRIu64
           "   names %zu   handles %" PRIu64 "   engines lost %" PRIu64 "\n\n",
           cli->to_terminal ? CLEAR_SCREEN : "", now->space,
           snapshot_counter(now, "uptime_seconds"), snapshot_counter(now, "connections") - 1,
           view->n_names, snapshot_counter(now, "handles"), snapshot_counter(now, "engines_lost"));
    TRY(print_rates(view, err));
    putchar('\n');
    TRY(print_memory(now, err));
    putchar('\n');
    struct cli aligned = *cli;
    aligned.to_terminal = true;
    return names_print(&aligned, view->names, count_shown_names(view), err);
}

static void print_json(const struct view *view)
{
    json_open(NULL, '{');
    json_string("space", view->now.space);
    json_open("per_second", '{');
    for (size_t i = 0; i < ARRAY_LEN(rates); i++)
        json_unsigned(rates[i], per_second(view, rates[i]));
    json_close('}');
    json_open("counters", '{');
    for (size_t i = 0; i < view->now.n_counters; i++)
        json_unsigned(view->now.counters[i].name, view->now.counters[i].value);
    json_close('}');
    json_close('}');
}

static int larger_first(const void *left, const void *right)
{
    const gpuc_value *a = left, *b = right;
    if (a->size_bytes == b->size_bytes)
        return strcmp(a->name, b->name);
    return a->size_bytes < b->size_bytes ? 1 : -1;
}

static gpuc_status refresh(struct view *view, struct cli *cli, struct failure *err)
{
    snapshot_fini(&view->before);
    view->before = view->now;
    view->now = (struct snapshot){0};
    gpuc_list_free(view->names);
    view->names = NULL;
    TRY(snapshot_take(&view->now, cli, err));
    TRY(gpuc_name_list(cli->conn, &view->names, &view->n_names, &err->library));
    qsort(view->names, view->n_names, sizeof(*view->names), larger_first);
    return GPUC_OK;
}

static gpuc_status parse_interval(const char *flag, int *interval_ms, struct failure *err)
{
    double seconds = 1;
    if (flag)
        TRY(options_parse_seconds("--interval", flag, &seconds, err));
    *interval_ms = (int)ceil(seconds * 1000);
    return GPUC_OK;
}

static gpuc_status watch(struct view *view, struct cli *cli, struct failure *err)
{
    int interval_ms;
    TRY(parse_interval(cli->options->interval, &interval_ms, err));
    TRY(refresh(view, cli, err));
    do {
        poll(NULL, 0, interval_ms);
        TRY(refresh(view, cli, err));
        if (cli->options->json)
            print_json(view);
        else
            TRY(print_view(cli, view, err));
    } while (cli->to_terminal && !cli->options->json && !interrupted && fflush(stdout) == 0);
    return GPUC_OK;
}

gpuc_status command_top(struct cli *cli, struct failure *err)
{
    struct view view = {0};
    gpuc_status status = watch(&view, cli, err);
    snapshot_fini(&view.before);
    snapshot_fini(&view.now);
    gpuc_list_free(view.names);
    return status;
}
