/* gpucd: the supervisor, or with --engine one of its engines, or with --builder an engine's
 * builder. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "proto/host.h"
#include "server/server.h"
#include "server/supervised.h"
#include "supervisor/process.h"
#include "supervisor/supervisor.h"

enum {
    EXIT_USAGE = 2
};

static enum status open_socket(const struct options *options, const struct systemd *systemd,
                               struct listener *listener, struct error *err)
{
    if (systemd->listen_fd >= 0)
        return listener_adopt(listener, systemd->listen_fd, err);
    if (options->socket_path)
        return listener_open(listener, options->socket_path, options->multi_user, err);
    char path[PATH_MAX];
    host_user_path(USER_SOCKET_NAME, path);
    int cause = host_make_user_folder();
    if (cause)
        return FAIL(err, E_PERMISSION, "cannot have the folder of %s to this user alone: %s", path,
                    strerror(cause));
    return listener_open(listener, path, options->multi_user, err);
}

static enum status supervise(const struct config *config, struct error *err)
{
    struct systemd systemd;
    struct listener listener = {.fd = -1};
    struct supervisor supervisor = {config, &systemd, &listener, .ready_fd = -1};
    TRY(systemd_init(&systemd, err));
    if (config->options.detach) {
        systemd = (struct systemd){.listen_fd = -1}; /* that was the caller's business */
        TRY(process_detach(&supervisor.ready_fd, err));
    }
    process_raise_file_limit();
    server_block_signals();

    /* The socket comes first: a second daemon then fails at once, and clients wait for drivers. */
    enum status status = open_socket(&config->options, &systemd, &listener, err);
    if (status == OK)
        status = supervisor_run(&supervisor, err);
    listener_fini(&listener);
    return status;
}

static int run(struct config *config, struct error *err)
{
    if (config->options.help) {
        options_print_help(stdout);
    } else if (config->options.version) {
        puts("gpucd " GPUC_VERSION_TEXT);
    } else if (config->options.is_engine) {
        config->options.devices.builder_path = "/proc/self/exe";
        return supervised_main(&config->options);
    } else if (config->options.is_builder) {
        device_builder_main();
    } else if (config_load(config, err) != OK || supervise(config, err) != OK) {
        log_error("%s", error_message(err));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    struct config config = {0};
    struct error err = {0};
    int exit_status = EXIT_USAGE;
    log_init(NULL);
    if (options_parse(&config.options, argc, argv, &err) == OK)
        exit_status = run(&config, &err);
    else
        log_error("%s; see gpucd --help", error_message(&err));
    config_fini(&config);
    error_clear(&err);
    return exit_status;
}
