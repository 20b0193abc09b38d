/* gpucd: opens the socket and the devices, and serves until it is stopped. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "proto/host.h"
#include "server/listener.h"
#include "server/options.h"
#include "server/process.h"

enum {
    EXIT_USAGE = 2
};

static void announce(const struct server *server, const char *socket_path)
{
    for (int i = 0; i < device_set_count(server->devices); i++) {
        const struct device_info *info = device_info(device_set_at(server->devices, i));
        log_info("%s: %s, %s%s", info->name, info->model, size_text(info->limit_bytes).text,
                 i ? "" : "; new arrays go here");
    }
    log_info("listening at %s", socket_path);
}

static enum status serve(const struct options *options, struct listener *listener, int ready_fd,
                         struct error *err)
{
    char cache_dir[PATH_MAX];
    struct device_options devices = options->devices;
    devices.cache_dir = process_cache_folder(cache_dir);
    struct server server;
    enum status status = server_init(&server, devices, err);
    if (status == OK)
        status = listener_start(listener, &server, err);
    if (status == OK) {
        announce(&server, listener->path);
        if (ready_fd >= 0)
            process_report_ready(ready_fd);
        server.idle_exit_ms = options->idle_exit_ms;
        server_run(&server);
    }
    server_fini(&server);
    return status;
}

static enum status make_user_socket_path(char path[PATH_MAX], struct error *err)
{
    host_user_path(USER_SOCKET_NAME, path);
    int cause = host_make_user_folder();
    if (cause)
        return FAIL(err, E_PERMISSION, "cannot have the folder of %s to this user alone: %s", path,
                    strerror(cause));
    return OK;
}

static enum status run(const struct options *options, struct error *err)
{
    char user_path[PATH_MAX];
    if (!options->socket_path)
        TRY(make_user_socket_path(user_path, err));
    if (options->state_dir)
        TRY(process_make_folder(options->state_dir, err));
    int ready_fd = -1;
    if (options->detach)
        TRY(process_detach(&ready_fd, err));
    process_raise_file_limit();
    server_block_signals();

    /* The socket comes first: a second daemon then fails at once, and clients wait for drivers. */
    struct listener listener;
    enum status status =
        listener_open(&listener, options->socket_path ? options->socket_path : user_path, err);
    if (status == OK)
        status = serve(options, &listener, ready_fd, err);
    listener_close(&listener);
    return status;
}

int main(int argc, char **argv)
{
    struct options options;
    struct error err = {0};
    int exit_status = EXIT_SUCCESS;
    if (options_parse(&options, argc, argv, &err) != OK) {
        log_error("%s; see gpucd --help", error_message(&err));
        exit_status = EXIT_USAGE;
    } else if (options.help) {
        fputs(options_help, stdout);
    } else if (options.version) {
        puts("gpucd " GPUC_VERSION_TEXT);
    } else if (run(&options, &err) != OK) {
        log_error("%s", error_message(&err));
        exit_status = EXIT_FAILURE;
    }
    error_clear(&err);
    return exit_status;
}
