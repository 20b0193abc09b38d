#include "cli/cli.h"

#include <poll.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/output/json.h"
#include "cli/output/progress.h"

enum exit_status {
    EXIT_OK = 0,
    EXIT_REQUEST_FAILED = 1,
    EXIT_USAGE = 2,
    EXIT_NO_DAEMON = 3
};

static gpuc_status connect_with(struct cli *cli, uint64_t flags, struct failure *err)
{
    gpuc_connect_options options = {.size = sizeof(options),
                                    .socket_path = cli->options->socket,
                                    .space = cli->options->space,
                                    .flags = flags,
                                    .timeout_ms = cli->options->timeout_ms,
                                    .newest_type = GPUC_TIME};
    return cli->conn ? GPUC_OK : gpuc_connect(&options, &cli->conn, &err->library);
}

gpuc_status cli_connect(struct cli *cli, struct failure *err)
{
    return connect_with(cli, 0, err);
}

gpuc_status cli_connect_existing(struct cli *cli, struct failure *err)
{
    return connect_with(cli, GPUC_NO_START, err);
}

void cli_disconnect(struct cli *cli)
{
    gpuc_disconnect(cli->conn);
    cli->conn = NULL;
}

gpuc_status cli_request(struct cli *cli, const gpuc_request *request, gpuc_job **job,
                        struct failure *err)
{
    TRY(gpuc_submit(cli->conn, request, job, &err->library));
    progress_start("running");
    for (;;) {
        gpuc_status status = gpuc_job_wait(*job, PROGRESS_INTERVAL_MS, &err->library);
        if (gpuc_job_done(*job) || (status != GPUC_E_TIMEOUT && status != GPUC_E_CANCELLED)) {
            progress_clear();
            return status;
        }
        if (!progress_update(0, 0))
            return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    }
}

void print_safely(FILE *file, const char *text)
{
    for (struct byte_span rest = span_of(text); rest.size > 0;) {
        char shown[UTF8_SHOWN_BYTES];
        char first = *rest.bytes;
        utf8_show_next(&rest, shown);
        if (first == '\n' || first == '\t')
            putc(first, file);
        else if (first != '\r' || *rest.bytes != '\n')
            fputs(shown, file);
    }
}

void print_note(const char *path, const char *message)
{
    progress_clear();
    fputs("gpucli: note: ", stderr);
    print_safely(stderr, path);
    fputs(": ", stderr);
    print_safely(stderr, message);
    fputc('\n', stderr);
}

gpuc_status cli_read_files(const char *const *paths, size_t n_paths, struct format_options options,
                           struct dataset *dataset, struct failure *err)
{
    options.note = print_note;
    options.progress = progress_update;
    progress_start("reading");
    return format_read_all(paths, n_paths, &options, dataset, err);
}

static void report_failure(const struct cli *cli, gpuc_status status, const struct failure *err)
{
    const char *message = failure_message(err);
    const struct cli_command *command = cli->options->command;
    fputs("gpucli: ", stderr);
    print_safely(stderr, message);
    if (!*message || message[strlen(message) - 1] != '\n')
        fputc('\n', stderr);
    if (err->is_usage)
        fprintf(stderr, "See 'gpucli %s%s--help'.\n", command ? command->name : "",
                command ? " " : "");
    if (!cli->options->json || cli->answered)
        return;
    json_open(NULL, '{');
    json_open("error", '{');
    json_string("status", err->is_usage ? "usage" : gpuc_status_name(status));
    json_string("message", message);
    json_close('}');
    json_close('}');
}

/* As when the output is piped to head, which is no failure. */
static bool reader_has_left(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return ferror(stdout) && poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
}

int cli_conclude(struct cli *cli, gpuc_status status, struct failure *err)
{
    progress_clear();
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == GPUC_OK)
        status = FAIL(err, GPUC_E_IO, "standard output: %s", strerror(errno));
    if (status == GPUC_OK || (status == GPUC_E_IO && reader_has_left()))
        return EXIT_OK;
    report_failure(cli, status, err);
    fflush(stdout);
    if (err->is_usage)
        return EXIT_USAGE;
    return status == GPUC_E_NO_DAEMON ? EXIT_NO_DAEMON : EXIT_REQUEST_FAILED;
}

gpuc_status cli_save_if_asked(struct cli *cli, const char *name, struct failure *err)
{
    return cli->options->save ? gpuc_save(cli->conn, &name, 1, &err->library) : GPUC_OK;
}
