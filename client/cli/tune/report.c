#include "cli/tune/report.h"

#include <inttypes.h>

#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "cli/tune/search.h"

static const char *const verdict_names[] = {
    [VERDICT_KEPT] = "kept",   [VERDICT_NO_FASTER] = "no faster", [VERDICT_SLOWER] = "slower",
    [VERDICT_WRONG] = "wrong", [VERDICT_FAILED] = "failed",
};

static void json_integer(const char *key, int64_t number)
{
    json_element(key, &(gpuc_array){.type = GPUC_I64, .data = &number}, 0);
}

static gpuc_status print_values_json(const gpuc_tuning *tuning)
{
    json_open(NULL, '{');
    json_string("device", tuning->device);
    if (*tuning->problem)
        json_string("problem", tuning->problem);
    json_open("settings", '[');
    for (size_t i = 0; i < tuning->n_settings; i++) {
        json_open(NULL, '{');
        json_string("name", tuning->settings[i].name);
        json_integer("value", tuning->settings[i].value);
        json_string("source", tuning->settings[i].source);
        json_close('}');
    }
    json_close(']');
    json_close('}');
    return GPUC_OK;
}

gpuc_status report_values(const struct cli *cli, const gpuc_tuning *tuning, struct failure *err)
{
    if (cli->options->json)
        return print_values_json(tuning);
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "setting >value source");
    for (size_t i = 0; i < tuning->n_settings; i++) {
        grid_add(&grid, ALIGN_LEFT, span_of(tuning->settings[i].name));
        grid_addf(&grid, ALIGN_RIGHT, "%" PRId64, tuning->settings[i].value);
        grid_add(&grid, ALIGN_LEFT, span_of(tuning->settings[i].source));
    }
    return grid_finish(&grid, stdout, err);
}

struct tune_outcome {
    const char *device;
    const struct tune_attempt *attempts;
    size_t n_attempts;
    const char *const *unsearched;
    size_t n_unsearched;
};

static void print_attempt_json(const struct tune_attempt *attempt)
{
    const float speed = (float)attempt->speed;
    json_open(NULL, '{');
    json_string("setting", attempt->setting);
    json_integer("from", attempt->from);
    json_integer("to", attempt->to);
    json_string("verdict", verdict_names[attempt->verdict]);
    json_string("workload", attempt->workload);
    if (speed > 0)
        json_element("speed", &(gpuc_array){.type = GPUC_F32, .data = &speed}, 0);
    json_close('}');
}

static gpuc_status print_outcome_json(const struct tune_outcome *outcome)
{
    json_open(NULL, '{');
    json_string("device", outcome->device);
    json_open("attempts", '[');
    for (size_t i = 0; i < outcome->n_attempts; i++)
        print_attempt_json(&outcome->attempts[i]);
    json_close(']');
    json_open("unsearched", '[');
    for (size_t i = 0; i < outcome->n_unsearched; i++)
        json_string(NULL, outcome->unsearched[i]);
    json_close(']');
    json_close('}');
    return GPUC_OK;
}

static gpuc_status print_attempts(const struct cli *cli, const struct tune_outcome *outcome,
                                  struct failure *err)
{
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "setting >from >to verdict workload >speed");
    for (size_t i = 0; i < outcome->n_attempts; i++) {
        const struct tune_attempt *attempt = &outcome->attempts[i];
        grid_add(&grid, ALIGN_LEFT, span_of(attempt->setting));
        grid_addf(&grid, ALIGN_RIGHT, "%" PRId64, attempt->from);
        grid_addf(&grid, ALIGN_RIGHT, "%" PRId64, attempt->to);
        grid_add(&grid, ALIGN_LEFT, span_of(verdict_names[attempt->verdict]));
        grid_add(&grid, ALIGN_LEFT, span_of(attempt->workload));
        if (attempt->speed > 0)
            grid_addf(&grid, ALIGN_RIGHT, "%.2f", attempt->speed);
        else
            grid_add(&grid, ALIGN_RIGHT, span_of(""));
    }
    return grid_finish(&grid, stdout, err);
}

gpuc_status report_search(const struct cli *cli, const gpuc_tuning *start,
                          const struct byte_buffer *attempts, const struct byte_buffer *unsearched,
                          struct failure *err)
{
    const struct tune_outcome outcome = {
        start->device,
        (const void *)attempts->data,
        attempts->size / sizeof(struct tune_attempt),
        (const void *)unsearched->data,
        unsearched->size / sizeof(const char *),
    };
    if (cli->options->json)
        return print_outcome_json(&outcome);
    TRY(print_attempts(cli, &outcome, err));
    if (outcome.n_unsearched > 0) {
        fputs("gpucli: note: the time ran out; to go on: gpucli tune", stderr);
        for (size_t i = 0; i < outcome.n_unsearched; i++)
            fprintf(stderr, " %s", outcome.unsearched[i]);
        fputc('\n', stderr);
    }
    return GPUC_OK;
}
