#include "supervisor/supervisor.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "server/server.h"
#include "supervisor/client.h"
#include "supervisor/process.h"
#include "supervisor/spaces.h"

void supervisor_engine_ready(struct supervisor *supervisor)
{
    if (supervisor->is_ready || supervisor->stopping)
        return;
    supervisor->is_ready = true;
    log_info("listening at %s", supervisor->listener->path);
    systemd_notify(supervisor->systemd, "READY=1");
    if (supervisor->ready_fd >= 0)
        process_report_ready(supervisor->ready_fd);
}

static void kill_engines(struct supervisor *supervisor)
{
    for (struct space *space = supervisor->spaces; space; space = space->next)
        space_kill_engine(space, "the daemon stopped without waiting for its work");
}

void supervisor_stop(struct supervisor *supervisor, const char *reason)
{
    if (supervisor->stopping)
        return;
    if (supervisor->failure.status == OK)
        log_info("stopping: %s", reason);
    supervisor->stopping = true;
    systemd_notify(supervisor->systemd, "STOPPING=1");
    listener_close(supervisor->listener);
    while (supervisor->arrivals)
        client_free(supervisor->arrivals);
}

static void reap_engines(struct supervisor *supervisor)
{
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        for (struct space *space = supervisor->spaces; space; space = space->next)
            if (space->engine && space->engine->pid == pid)
                space_engine_ended(space, wait_status);
}

static void on_signal(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct supervisor *supervisor = CONTAINER_OF(poll, struct supervisor, signals);
    struct signalfd_siginfo info;
    while (read(supervisor->signal_fd, &info, sizeof(info)) == sizeof(info)) {
        if (info.ssi_signo == SIGCHLD)
            reap_engines(supervisor);
        else if (info.ssi_signo == SIGINT && supervisor->stopping)
            kill_engines(supervisor);
        else
            supervisor_stop(supervisor, strsignal((int)info.ssi_signo));
    }
}

static bool is_idle(const struct supervisor *supervisor)
{
    for (const struct space *space = supervisor->spaces; space; space = space->next)
        if (!space_is_idle(space))
            return false;
    return !supervisor->users;
}

static void on_idle(uv_timer_t *timer)
{
    struct supervisor *supervisor = CONTAINER_OF(timer, struct supervisor, idle_timer);
    if (is_idle(supervisor)) /* a client may have come since the loop last slept */
        supervisor_stop(supervisor, "it is idle and holds no unsaved name");
}

/* Callbacks only record what has happened. All that follows from it is decided here. */
static void before_sleep(uv_prepare_t *prepare)
{
    struct supervisor *supervisor = CONTAINER_OF(prepare, struct supervisor, before_sleep);
    spaces_update(supervisor);
    uint64_t idle_exit_ms = supervisor->config->options.idle_exit_ms;
    if (supervisor->stopping && !supervisor->spaces)
        uv_stop(&supervisor->loop);
    else if (!idle_exit_ms || supervisor->stopping || !is_idle(supervisor))
        uv_timer_stop(&supervisor->idle_timer);
    else if (!uv_is_active((uv_handle_t *)&supervisor->idle_timer))
        uv_timer_start(&supervisor->idle_timer, on_idle, idle_exit_ms, 0);
}

static void on_watchdog(uv_timer_t *timer)
{
    systemd_notify(CONTAINER_OF(timer, struct supervisor, watchdog_timer)->systemd, "WATCHDOG=1");
}

static void on_client(void *supervisor, int fd)
{
    client_arrive(supervisor, fd);
}

static enum status watch_signals(struct supervisor *supervisor, struct error *err)
{
    sigset_t signals = server_stop_signals();
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, no engine could be waited for */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    supervisor->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    int result = supervisor->signal_fd < 0
                     ? -errno
                     : uv_poll_init(&supervisor->loop, &supervisor->signals, supervisor->signal_fd);
    if (result == 0)
        result = uv_poll_start(&supervisor->signals, UV_READABLE, on_signal);
    return result ? FAIL(err, E_IO, "cannot watch for signals: %s", uv_strerror(result)) : OK;
}

/* The daemon is ready once one engine has opened its devices. If the client that systemd started
 * it for is waiting, that engine is the client's, which then waits for no second one. */
static enum status open_first_space(struct supervisor *supervisor, struct error *err)
{
    const char *name = supervisor->config->options.space;
    struct space_id id;
    struct space *space;
    TRY(access_find_space(supervisor->config, geteuid(), name ? name : "", &id, err));
    listener_accept(supervisor->listener);
    if (supervisor->spaces)
        return OK;
    TRY(spaces_open(supervisor, &id, &space, err));
    space->is_wanted = true;
    return OK;
}

static enum status start(struct supervisor *supervisor, struct error *err)
{
    uv_loop_t *loop = &supervisor->loop;
    uv_timer_init(loop, &supervisor->idle_timer);
    uv_timer_init(loop, &supervisor->watchdog_timer);
    uv_prepare_init(loop, &supervisor->before_sleep);
    uv_prepare_start(&supervisor->before_sleep, before_sleep);
    uint64_t watchdog_ms = supervisor->systemd->watchdog_ms;
    if (watchdog_ms)
        uv_timer_start(&supervisor->watchdog_timer, on_watchdog, watchdog_ms, watchdog_ms);
    TRY(watch_signals(supervisor, err));
    TRY(listener_start(supervisor->listener, loop, on_client, supervisor, err));
    return open_first_space(supervisor, err);
}

enum status supervisor_run(struct supervisor *supervisor, struct error *err)
{
    int result = uv_loop_init(&supervisor->loop);
    if (result != 0)
        return FAIL(err, E_IO, "cannot make the event loop: %s", uv_strerror(result));
    if (start(supervisor, &supervisor->failure) != OK)
        supervisor_stop(supervisor, "it cannot start");
    uv_run(&supervisor->loop, UV_RUN_DEFAULT);
    loop_close(&supervisor->loop);
    if (supervisor->signal_fd >= 0)
        close(supervisor->signal_fd);
    error_copy(err, &supervisor->failure);
    error_clear(&supervisor->failure);
    return err->status;
}
