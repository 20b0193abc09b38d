#include "server/server.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"
#include "proto/host.h"
#include "server/connection.h"

enum {
    /* Long enough to span a tiny job, or a client's turn between a reply and its next request. */
    SPIN_NS = 300 * 1000,
    /* A kernel cannot be cancelled, so stopping waits only this long for one. */
    STOP_GRACE_MS = 10 * 1000,
};

static sigset_t stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    return signals;
}

void server_block_signals(void)
{
    sigset_t signals = stop_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
}

static void on_stop_overdue(uv_timer_t *timer)
{
    (void)timer;
    log_error("a device is still busy, so the daemon ends without waiting for it");
    _exit(EXIT_FAILURE);
}

void server_stop(struct server *server, const char *reason)
{
    if (server->stopping)
        return;
    log_info("stopping: %s", reason);
    server->stopping = true;
    uv_update_time(&server->loop);
    uv_timer_start(&server->timer, on_stop_overdue, STOP_GRACE_MS, 0);
    if (server->on_stop)
        server->on_stop(server->stop_context);
    struct connection *conn;
    DL_FOREACH (server->connections, conn)
        connection_close(conn);
}

static void on_signal(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct server *server = CONTAINER_OF(poll, struct server, signals);
    struct signalfd_siginfo info;
    if (read(server->signal_fd, &info, sizeof(info)) == sizeof(info))
        server_stop(server, strsignal((int)info.ssi_signo));
}

static bool is_idle(const struct server *server)
{
    return !server->connections && server->engine.names.count == 0;
}

static void on_idle(uv_timer_t *timer)
{
    struct server *server = CONTAINER_OF(timer, struct server, timer);
    if (is_idle(server)) /* a client may have come since the loop last slept */
        server_stop(server, "it is idle and holds no name");
}

static void watch_idleness(struct server *server)
{
    if (!server->idle_exit_ms || server->stopping)
        return;
    if (!is_idle(server)) {
        uv_timer_stop(&server->timer);
    } else if (!uv_is_active((uv_handle_t *)&server->timer)) {
        uv_update_time(&server->loop);
        uv_timer_start(&server->timer, on_idle, server->idle_exit_ms, 0);
    }
}

/* On a device's thread. A loop that is awake will find the jobs without a system call. */
static void wake_loop(void *context)
{
    struct server *server = context;
    if (atomic_exchange(&server->sleeping, false))
        uv_async_send(&server->wake);
}

static enum status open_loop(struct server *server, struct error *err)
{
    sigset_t signals = stop_signals();
    server->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    int result = server->signal_fd < 0 ? -errno : uv_loop_init(&server->loop);
    server->has_loop = result == 0;
    if (result == 0)
        result = uv_async_init(&server->loop, &server->wake, NULL);
    if (result == 0)
        result = uv_timer_init(&server->loop, &server->timer);
    if (result == 0)
        result = uv_poll_init(&server->loop, &server->signals, server->signal_fd);
    if (result == 0)
        result = uv_poll_start(&server->signals, UV_READABLE, on_signal);
    return result ? FAIL(err, E_IO, "cannot make the event loop: %s", uv_strerror(result)) : OK;
}

enum status server_init(struct server *server, struct device_options devices, struct error *err)
{
    *server = (struct server){.start_ns = now_ns()};
    TRY(open_loop(server, err));
    devices.wake = wake_loop;
    devices.wake_context = server;
    TRY(device_set_open(&devices, &server->devices, err));
    return engine_init(&server->engine, server->devices, err);
}

/* Does what can be done without waiting, and says whether there was anything. Replies are sent
 * last, so that all that one turn makes for a client take one system call. */
static bool take_turn(struct server *server)
{
    bool busy = device_set_poll(server->devices) > 0;
    busy |= task_run_ready();
    while (server->changed) {
        connection_update(server->changed);
        busy = true;
    }
    return busy;
}

static void sleep_until_event(struct server *server)
{
    watch_idleness(server);
    /* Both sides exchange, so either this sees a device's jobs or the device sees that it sleeps.
     */
    (void)atomic_exchange(&server->sleeping, true);
    if (device_set_poll(server->devices) == 0)
        uv_run(&server->loop, UV_RUN_ONCE);
    (void)atomic_exchange(&server->sleeping, false);
}

void server_run(struct server *server)
{
    uint64_t spin_ns = host_has_spare_cores() ? SPIN_NS : 0, busy_until_ns = 0;
    while (true) {
        bool busy = take_turn(server);
        if (server->stopping && !server->connections)
            return;
        if (busy)
            busy_until_ns = now_ns() + spin_ns;
        if (busy || now_ns() < busy_until_ns)
            uv_run(&server->loop, UV_RUN_NOWAIT);
        else
            sleep_until_event(server);
    }
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

void server_fini(struct server *server)
{
    if (server->engine.devices)
        engine_fini(&server->engine);
    if (server->devices)
        device_set_close(server->devices);
    task_trim();
    if (server->has_loop) {
        uv_walk(&server->loop, close_handle, NULL);
        uv_run(&server->loop, UV_RUN_DEFAULT);
        uv_loop_close(&server->loop);
    }
    if (server->signal_fd >= 0)
        close(server->signal_fd);
}
