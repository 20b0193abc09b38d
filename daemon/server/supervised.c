#include "server/supervised.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/log.h"
#include "server/connection.h"

enum {
    CLIENTS_PER_TIME_SLICE = 16,
    WATCH_INTERVAL_MS = 100,
};

struct supervised {
    struct server server;
    uv_poll_t channel;
    uv_timer_t watch; /* runs while requests are unfinished */
    bool reported_empty;
};

static struct supervised *supervised_of(struct server *server)
{
    return CONTAINER_OF(server, struct supervised, server);
}

static void report(const struct server *server, enum note_kind kind, const char *reason)
{
    struct note note = {.kind = kind, .n_taken = server->shared ? server->shared->n_taken : 0};
    snprintf(note.reason, sizeof(note.reason), "%s", reason);
    while (!channel_send(CHANNEL_FD, &note, -1) && errno == EAGAIN)
        poll(&(struct pollfd){CHANNEL_FD, POLLOUT}, 1, -1);
}

/* Closing a device would wait for its kernel. */
static void give_up(const struct server *server, const struct error *cause)
{
    report(server, NOTE_FAILED, error_message(cause));
    _exit(EXIT_FAILURE);
}

static bool has_unfinished_requests(const struct server *server)
{
    for (const struct connection *conn = server->connections; conn; conn = conn->next)
        if (conn->n_rpcs)
            return true;
    return false;
}

static void on_watch(uv_timer_t *timer)
{
    struct server *server = &CONTAINER_OF(timer, struct supervised, watch)->server;
    uint64_t limit_ms = server->options->request_timeout_ms;
    struct error err = {0};
    for (int i = 0; i < device_set_count(server->devices); i++) {
        struct device *device = device_set_at(server->devices, i);
        if (device_launch_age_ms(device) > limit_ms)
            error_set(&err, E_TIMEOUT, "a kernel on %s ran past the request timeout of %g s",
                      device_info(device)->name, (double)limit_ms / 1000);
    }
    if (err.status != OK)
        give_up(server, &err);
    if (!has_unfinished_requests(server))
        uv_timer_stop(timer);
}

static void on_work(struct server *server)
{
    for (int i = 0; i < device_set_count(server->devices); i++) {
        const struct error *loss = device_loss(device_set_at(server->devices, i));
        if (loss)
            give_up(server, loss);
    }
    uv_timer_t *watch = &supervised_of(server)->watch;
    if (server->options->request_timeout_ms && !uv_is_active((uv_handle_t *)watch))
        uv_timer_start(watch, on_watch, WATCH_INTERVAL_MS, WATCH_INTERVAL_MS);
}

static void on_empty(struct server *server)
{
    if (!supervised_of(server)->reported_empty)
        report(server, NOTE_EMPTY, "");
    supervised_of(server)->reported_empty = true;
}

static void on_stop_asked(struct server *server)
{
    report(server, NOTE_STOP_ASKED, "");
}

static void on_channel(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct supervised *self = CONTAINER_OF(poll, struct supervised, channel);
    struct note note;
    int fd, received = 1;
    for (int i = 0; i < CLIENTS_PER_TIME_SLICE && !self->server.stopping; i++) {
        received = channel_receive(CHANNEL_FD, &note, &fd);
        if (received <= 0)
            break;
        self->server.shared->n_taken++;
        self->reported_empty = false;
        if (fd >= 0)
            connection_open(&self->server, fd, note.admission);
    }
    if (received < 0)
        server_stop(&self->server);
    if (self->server.stopping)
        uv_poll_stop(poll);
}

static enum status take_board(struct server *server, struct error *err)
{
    struct note note;
    int fd;
    if (channel_receive(CHANNEL_FD, &note, &fd) <= 0 || note.kind != NOTE_SHARED_STATE || fd < 0)
        return FAIL(err, E_IO, "the supervisor sent no shared state");
    server->shared = shared_state_map(fd);
    close(fd);
    if (!server->shared)
        return FAIL_MEMORY(err);
    return names_track_losses(&server->engine.names, &server->shared->lost_names, err);
}

static enum status attach(struct supervised *self, struct error *err)
{
    static const struct server_hooks hooks = {on_work, on_empty, on_stop_asked};
    struct server *server = &self->server;
    TRY(take_board(server, err));
    server->hooks = &hooks;
    uv_timer_init(&server->loop, &self->watch);
    int result = uv_poll_init(&server->loop, &self->channel, CHANNEL_FD);
    if (result == 0)
        result = uv_poll_start(&self->channel, UV_READABLE, on_channel);
    return result ? FAIL(err, E_IO, "cannot watch the channel: %s", uv_strerror(result)) : OK;
}

static void announce(const struct server *server)
{
    for (int i = 0; i < device_set_count(server->devices); i++) {
        const struct device_info *info = device_info(device_set_at(server->devices, i));
        log_info("%s: %s, %s%s", info->name, info->model, size_text(info->limit_bytes).text,
                 i ? "" : "; new arrays go here");
    }
}

int supervised_main(const struct options *options)
{
    log_init(options->space);
    if (fcntl(CHANNEL_FD, F_SETFD, FD_CLOEXEC) != 0) {
        log_error("only gpucd itself starts an engine");
        return EXIT_FAILURE;
    }
    prctl(PR_SET_NAME, "gpucd-engine");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    server_block_signals();

    struct supervised self = {0};
    struct error err = {0};
    bool started = server_init(&self.server, options, &err) == OK && attach(&self, &err) == OK &&
                   server_restore(&self.server, &err) == OK;
    if (started)
        announce(&self.server);
    report(&self.server, started ? NOTE_READY : NOTE_FAILED, started ? "" : error_message(&err));
    if (started)
        server_run(&self.server);
    server_fini(&self.server);
    shared_state_unmap(self.server.shared);
    error_clear(&err);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
