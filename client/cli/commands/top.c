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
    FIXED_LINES = 9,  /* of a screen, besides its devices and names */
    OWN_REQUESTS = 3, /* for each screen: counters, devices and names */
};

static const char *const rates[] = {"requests",        "requests_failed", "kernel_launches",
                                    "kernel_compiles", "bytes_uploaded",  "bytes_downloaded"};

struct top_screen {
    struct snapshot before, now;
    gpuc_value *names; /* largest first */
    size_t n_names;
};

static uint64_t per_second(const struct top_screen *screen, const char *counter)
{
    uint64_t change =
        snapshot_counter(&screen->now, counter) - snapshot_counter(&screen->before, counter);
    if (strcmp(counter, "requests") == 0)
        change -= OWN_REQUESTS;
    return (uint64_t)ceil((double)change / (screen->now.time_s - screen->before.time_s));
}

static gpuc_status print_rates(const struct top_screen *screen, struct failure *err)
{
    struct grid grid = {.aligned = true};
    grid_add_header(&grid,
                    ">requests/s >failed/s >kernels/s >compiles/s >uploaded/s >downloaded/s");
    for (size_t i = 0; i < ARRAY_LEN(rates); i++) {
        if (strstr(rates[i], "bytes"))
            grid_add_bytes(&grid, per_second(screen, rates[i]));
        else
            grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, per_second(screen, rates[i]));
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

static size_t count_shown_names(const struct top_screen *screen)
{
    struct winsize terminal = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal);
    size_t n_lines = terminal.ws_row ? terminal.ws_row : USUAL_SCREEN_LINES;
    size_t n_taken = FIXED_LINES + screen->now.n_devices;
    size_t room = n_lines > n_taken ? n_lines - n_taken : 0;
    return screen->n_names < room ? screen->n_names : room;
}

static gpuc_status print_screen(const struct cli *cli, const struct top_screen *screen,
                                struct failure *err)
{
    const struct snapshot *now = &screen->now;
    printf("%sspace %s   up %" PRIu64 " s   other clients %" PRIu64
           "   names %zu   handles %" PRIu64 "   engines lost %" PRIu64 "\n\n",
           cli->to_terminal ? CLEAR_SCREEN : "", now->space,
           snapshot_counter(now, "uptime_seconds"), snapshot_counter(now, "connections") - 1,
           screen->n_names, snapshot_counter(now, "handles"),
           snapshot_counter(now, "engines_lost"));
    TRY(print_rates(screen, err));
    putchar('\n');
    TRY(print_memory(now, err));
    putchar('\n');
    struct cli aligned = *cli;
    aligned.to_terminal = true;
    return names_print(&aligned, screen->names, count_shown_names(screen), err);
}

static void print_json(const struct top_screen *screen)
{
    json_open(NULL, '{');
    json_string("space", screen->now.space);
    json_open("per_second", '{');
    for (size_t i = 0; i < ARRAY_LEN(rates); i++)
        json_unsigned(rates[i], per_second(screen, rates[i]));
    json_close('}');
    json_open("counters", '{');
    for (size_t i = 0; i < screen->now.n_counters; i++)
        json_unsigned(screen->now.counters[i].name, screen->now.counters[i].value);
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

static gpuc_status refresh(struct top_screen *screen, struct cli *cli, struct failure *err)
{
    snapshot_fini(&screen->before);
    screen->before = screen->now;
    screen->now = (struct snapshot){0};
    gpuc_list_free(screen->names);
    screen->names = NULL;
    TRY(snapshot_take(&screen->now, cli, err));
    TRY(gpuc_name_list(cli->conn, &screen->names, &screen->n_names, &err->library));
    qsort(screen->names, screen->n_names, sizeof(*screen->names), larger_first);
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

static gpuc_status watch(struct top_screen *screen, struct cli *cli, struct failure *err)
{
    int interval_ms;
    TRY(parse_interval(cli->options->interval, &interval_ms, err));
    TRY(refresh(screen, cli, err));
    do {
        poll(NULL, 0, interval_ms);
        TRY(refresh(screen, cli, err));
        if (cli->options->json)
            print_json(screen);
        else
            TRY(print_screen(cli, screen, err));
    } while (cli->to_terminal && !cli->options->json && !interrupted && fflush(stdout) == 0);
    return GPUC_OK;
}

gpuc_status command_top(struct cli *cli, struct failure *err)
{
    struct top_screen screen = {0};
    gpuc_status status = watch(&screen, cli, err);
    snapshot_fini(&screen.before);
    snapshot_fini(&screen.now);
    gpuc_list_free(screen.names);
    return status;
}
