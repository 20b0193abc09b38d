/* eval, run and kernel: the commands that send source text. A pipeline with a small answer costs
 * one round trip. */
#include <stdlib.h>

#include "cli/commands/bindings.h"
#include "cli/commands/commands.h"
#include "cli/commands/names.h"
#include "cli/output/answer.h"
#include "cli/output/progress.h"

enum {
    REPEATS_PER_WAIT = 256
};

static gpuc_status parse_repeat(const char *flag, int64_t *count, struct failure *err)
{
    char *end = NULL;
    *count = flag ? strtoll(flag, &end, 10) : 1;
    if (flag && (*end || *count < 1 || *count == INT64_MAX))
        return FAIL_USAGE(err, "--repeat takes a whole number above 0, not '%s'", flag);
    return GPUC_OK;
}

/* Repeats are queued, as their answers are not read. An occasional wait finds a failure early. */
static gpuc_status send_repeats(struct cli *cli, const gpuc_request *request, int64_t count,
                                struct failure *err)
{
    progress_start("repeating");
    for (int64_t sent = 1; sent <= count; sent++) {
        TRY(gpuc_queue(cli->conn, request, NULL, 0, &err->library));
        if (sent != 1 && sent != count && sent % REPEATS_PER_WAIT != 0)
            continue;
        TRY(gpuc_sync(cli->conn, &err->library));
        if (!progress_update((uint64_t)sent, (uint64_t)count))
            return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    }
    return GPUC_OK;
}

static gpuc_status send_pipeline(struct cli *cli, const char *text, struct bindings *bindings,
                                 gpuc_job **job, struct failure *err)
{
    const struct cli_options *options = cli->options;
    int64_t n_times;
    TRY(parse_repeat(options->repeat, &n_times, err));
    TRY(bindings_parse(bindings, options, err));
    TRY(format_check_output(options->output ? options->output : "-", &bindings->output, err));
    TRY(bindings_upload(bindings, cli, err));
    gpuc_request request = {.size = sizeof(request),
                            .text = text,
                            .args = bindings->args,
                            .n_args = bindings->count,
                            .flags = dry_run_flags(options),
                            .device = options->device};
    TRY(send_repeats(cli, &request, n_times - 1, err));
    request.flags |= GPUC_FETCH | (options->profile ? GPUC_PROFILE : 0);
    return cli_request(cli, &request, job, err);
}

static gpuc_status run_text(struct cli *cli, const char *text, struct failure *err)
{
    struct bindings bindings = {0};
    gpuc_job *job = NULL;
    gpuc_status status = send_pipeline(cli, text, &bindings, &job, err);
    if (status == GPUC_OK)
        status = answer_print(cli, job, &bindings.output, err);
    gpuc_job_free(job);
    bindings_fini(&bindings, cli);
    return status;
}

static gpuc_status register_kernels(struct cli *cli, const char *source, struct failure *err)
{
    const struct words *defines = &cli->options->defines;
    gpuc_kernel_options options = {
        .size = sizeof(options), .defines = defines->items, .n_defines = defines->count};
    gpuc_value *kernels;
    size_t n_kernels;
    TRY(cli_connect(cli, err));
    TRY(gpuc_kernel_register(cli->conn, source, &options, &kernels, &n_kernels, &err->library));
    gpuc_status status = GPUC_OK;
    if (cli->options->json || cli->to_terminal)
        status = names_print(cli, kernels, n_kernels, err);
    gpuc_list_free(kernels);
    return status;
}

static gpuc_status with_file_text(struct cli *cli,
                                  gpuc_status (*use)(struct cli *, const char *, struct failure *),
                                  struct failure *err)
{
    char *text;
    TRY(input_read_text(cli->options->operands.items[0], &text, err));
    gpuc_status status = use(cli, text, err);
    free(text);
    return status;
}

gpuc_status command_eval(struct cli *cli, struct failure *err)
{
    return run_text(cli, cli->options->operands.items[0], err);
}

gpuc_status command_run(struct cli *cli, struct failure *err)
{
    return with_file_text(cli, run_text, err);
}

gpuc_status command_kernel(struct cli *cli, struct failure *err)
{
    return with_file_text(cli, register_kernels, err);
}
