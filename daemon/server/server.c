#include "server/server.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "proto/host.h"
#include "server/connection.h"
#include "server/loop.h"
#include "store/host_account.h"

enum {
    /* Long enough to span a small job, or a client's turn between a reply and its next request. */
    SPIN_NS = 500 * 1000,
    /* While stopping, how long a client may leave its replies unread or its transfer waiting. */
    STOP_PATIENCE_MS = 1000,
};

sigset_t server_stop_signals(void)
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
    sigset_t signals = server_stop_signals();
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a save past the limit on file size then merely fails */
}

static void on_stop_timer(uv_timer_t *timer)
{
    struct connection *conn;
    DL_FOREACH (CONTAINER_OF(timer, struct server, stop_timer)->connections, conn)
        connection_close_if_stalled(conn);
}

void server_stop(struct server *server)
{
    if (server->stopping)
        return;
    server->stopping = true;
    task_wake(&server->stop_begun);
    uv_update_time(&server->loop);
    uv_timer_start(&server->stop_timer, on_stop_timer, STOP_PATIENCE_MS, STOP_PATIENCE_MS);
    struct connection *conn;
    DL_FOREACH (server->connections, conn)
        connection_wind_down(conn);
}

static void on_signal(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct server *server = CONTAINER_OF(poll, struct server, signals);
    struct signalfd_siginfo info;
    if (read(server->signal_fd, &info, sizeof(info)) == sizeof(info))
        server_stop(server);
}

static bool is_empty(const struct server *server)
{
    return !server->connections && names_are_saved(&server->engine.names);
}

/* On another thread. A loop that is awake will find its news without a system call. */
static void wake_loop(void *context)
{
    struct server *server = context;
    if (server->sleeping && atomic_exchange(&server->sleeping, false))
        uv_async_send(&server->wake);
}

static enum status open_loop(struct server *server, struct error *err)
{
    sigset_t signals = server_stop_signals();
    server->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    int result = server->signal_fd < 0 ? -errno : uv_loop_init(&server->loop);
    server->has_loop = result == 0;
    if (result == 0)
        result = uv_async_init(&server->loop, &server->wake, NULL);
    if (result == 0)
        result = uv_timer_init(&server->loop, &server->stop_timer);
    if (result == 0)
        result = uv_timer_init(&server->loop, &server->warm_timer);
    if (result == 0)
        result = uv_timer_init(&server->loop, &server->deadline_timer);
    if (result == 0)
        result = uv_poll_init(&server->loop, &server->signals, server->signal_fd);
    if (result == 0)
        result = uv_poll_start(&server->signals, UV_READABLE, on_signal);
    return result ? FAIL(err, E_IO, "cannot make the event loop: %s", uv_strerror(result)) : OK;
}

enum status server_init(struct server *server, const struct options *options, struct error *err)
{
    *server = (struct server){.options = options, .start_ns = now_ns()};
    TRY(open_loop(server, err));
    host_account_set_limit(options->host_limit_bytes);
    struct device_options devices = options->devices;
    devices.n_cores = host_cores();
    devices.wake = wake_loop;
    devices.wake_context = server;
    TRY(device_set_open(&devices, &server->devices, err));
    TRY(engine_init(&server->engine, server->devices, err));
    engine_start_host_threads(&server->engine, devices.n_cores, wake_loop, server);
    recording_cache_set_limit(&server->engine.recordings, options->recording_limit_bytes);
    return OK;
}

enum status server_restore(struct server *server, struct error *err)
{
    const struct options *options = server->options;
    tuning_restore(server);
    server_warm_soon(server);
    struct save_dir_options save_dir = {options->state_dir, options->state_is_default,
                                        options->save_limit_bytes, wake_loop, server};
    return save_dir_open(&server->engine.save_dir, &save_dir, server->devices,
                         &server->engine.names, err);
}

/* Takes back what other threads have finished, and says whether there was any. */
static bool collect_finished(struct server *server)
{
    return device_set_poll(server->devices) + errands_poll(&server->engine.save_dir.disk) +
               errands_poll(&server->engine.host_threads) >
           0;
}

/* Does what can be done without waiting, and says whether there was anything. Replies are sent
 * last, so that all that one turn makes for a client take one system call. */
static bool run_time_slice(struct server *server)
{
    bool busy = collect_finished(server);
    busy |= task_run_ready();
    if (server->hooks && (busy || server->changed))
        server->hooks->on_work(server);
    while (server->changed) {
        connection_update(server->changed);
        busy = true;
    }
    return busy;
}

static void sleep_until_event(struct server *server)
{
    if (server->hooks && is_empty(server))
        server->hooks->on_empty(server);
    /* Each side writes before it reads, so either this sees a device's jobs or the device sees
     * that it sleeps. */
    (void)atomic_exchange(&server->sleeping, true);
    if (!collect_finished(server))
        uv_run(&server->loop, UV_RUN_ONCE);
    (void)atomic_exchange(&server->sleeping, false);
}

void server_run(struct server *server)
{
    uint64_t spin_ns = host_has_spare_cores() ? SPIN_NS : 0, busy_until_ns = 0;
    while (true) {
        bool busy = run_time_slice(server);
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

void server_fini(struct server *server)
{
    if (server->engine.devices)
        engine_fini(&server->engine);
    if (server->devices)
        device_set_close(server->devices);
    tuning_fini(server);
    task_trim();
    if (server->has_loop)
        loop_close(&server->loop);
    if (server->signal_fd >= 0)
        close(server->signal_fd);
}
