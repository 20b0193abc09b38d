#include "cli/output/answer.h"

#include <inttypes.h>
#include <stdlib.h>

#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "cli/output/preview.h"
#include "cli/output/progress.h"
#include "cli/output/timeline.h"

uint64_t dry_run_flags(const struct cli_options *options)
{
    return (options->check ? GPUC_CHECK : 0) |
           (options->explain && !options->profile ? GPUC_EXPLAIN : 0);
}

static gpuc_status download(gpuc_job *job, size_t index, gpuc_value **value, struct failure *err)
{
    gpuc_transfer_options transfer = progress_transfer("downloading");
    return gpuc_job_download(job, index, &transfer, value, &err->library);
}

static gpuc_status write_result(gpuc_job *job, size_t index, const char *path,
                                const struct format_options *output, struct failure *err)
{
    gpuc_value *value;
    TRY(download(job, index, &value, err));
    gpuc_status status = format_write(path, output, value, err);
    gpuc_value_free(value);
    return status;
}

static gpuc_status print_result(struct cli *cli, gpuc_job *job, size_t index,
                                const struct format_options *output, struct failure *err)
{
    if (!preview_is_wanted(cli, output))
        return write_result(job, index, "-", output, err);
    gpuc_handle handle = gpuc_job_take(job, index);
    gpuc_status status = preview_print(cli, handle, err);
    gpuc_release(cli->conn, handle, NULL);
    return status;
}

static gpuc_status print_profile(const gpuc_job *job, struct failure *err)
{
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    struct grid grid = {.aligned = true};
    grid_add_header(&grid, ">ms >GB/s >bytes >kernels device step");
    for (size_t i = 0; i < n_steps; i++) {
        double duration_ns = (double)steps[i].duration_ns;
        grid_addf(&grid, ALIGN_RIGHT, "%.3f", duration_ns / 1e6);
        grid_addf(&grid, ALIGN_RIGHT, "%.1f",
                  duration_ns > 0 ? (double)steps[i].bytes / duration_ns : 0);
        grid_add_bytes(&grid, steps[i].bytes);
        grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, steps[i].kernel_launches);
        grid_add(&grid, ALIGN_LEFT, span_of(steps[i].device));
        if (*steps[i].tier)
            grid_addf(&grid, ALIGN_LEFT, "%s [%s]", steps[i].description, steps[i].tier);
        else
            grid_add(&grid, ALIGN_LEFT, span_of(steps[i].description));
    }
    fflush(stdout);
    return grid_finish(&grid, stderr, err);
}

static void print_json_steps(const gpuc_job *job)
{
    size_t n_steps;
    const gpuc_step *steps = gpuc_job_steps(job, &n_steps);
    json_open("steps", '[');
    for (size_t i = 0; i < n_steps; i++) {
        json_open(NULL, '{');
        json_string("description", steps[i].description);
        json_string("device", steps[i].device);
        json_unsigned("start_ns", steps[i].start_ns);
        json_unsigned("duration_ns", steps[i].duration_ns);
        json_unsigned("bytes", steps[i].bytes);
        json_unsigned("kernel_launches", steps[i].kernel_launches);
        json_string("tier", steps[i].tier);
        json_close('}');
    }
    json_close(']');
}

static void print_json(const struct cli_options *options, const gpuc_job *job,
                       gpuc_value *const *values)
{
    json_open(NULL, '{');
    json_open("results", '[');
    for (size_t i = 0; i < gpuc_job_count(job); i++)
        json_value(values[i] ? values[i] : gpuc_job_describe(job, i), values[i] != NULL);
    json_close(']');
    if (dry_run_flags(options) & GPUC_EXPLAIN)
        json_string("plan", gpuc_job_plan(job));
    if (options->profile)
        print_json_steps(job);
    json_close('}');
}

/* All is downloaded first, so that a failure cannot leave half a document. */
static gpuc_status answer_in_json(const struct cli_options *options, gpuc_job *job,
                                  size_t n_printed, struct failure *err)
{
    gpuc_value **values = calloc(gpuc_job_count(job) + 1, sizeof(gpuc_value *));
    gpuc_status status = values ? GPUC_OK : FAIL_MEMORY(err);
    for (size_t i = 0; status == GPUC_OK && i < n_printed; i++)
        status = download(job, i, &values[i], err);
    if (status == GPUC_OK)
        print_json(options, job, values);
    for (size_t i = 0; values && i < n_printed; i++)
        gpuc_value_free(values[i]);
    free(values);
    return status;
}

gpuc_status answer_print(struct cli *cli, gpuc_job *job, const struct format_options *output,
                         struct failure *err)
{
    const struct cli_options *options = cli->options;
    size_t n_printed = gpuc_job_count(job);
    struct format_options printed = *output;
    if (options->output && !dry_run_flags(options)) {
        if (n_printed == 0)
            return FAIL(err, GPUC_E_INVALID,
                        "the pipeline ran, but has no bare expression for -o to write");
        TRY(write_result(job, --n_printed, options->output, output, err));
        printed.format = NULL;
    }
    if (options->trace)
        TRY(timeline_write(job, options->trace, err));
    if (options->json)
        return answer_in_json(options, job, n_printed, err);
    print_safely(stdout, gpuc_job_plan(job));
    for (size_t i = 0; i < n_printed; i++)
        TRY(print_result(cli, job, i, &printed, err));
    return options->profile ? print_profile(job, err) : GPUC_OK;
}
