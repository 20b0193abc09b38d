/* The process that users and systemd know as the daemon. It listens, tells clients apart and gives
 * each space an engine, and it outlives any of them: it loads no driver, runs no request, and reads
 * nothing of a client's but the greeting. One thread runs everything in this folder. */
#pragma once

#include "server/loop.h"
#include "supervisor/config.h"
#include "supervisor/listener.h"
#include "supervisor/systemd.h"

struct supervisor {
    const struct config *config;
    const struct systemd *systemd;
    struct listener *listener;
    int ready_fd; /* of a detached daemon's parent, or -1 */

    uv_loop_t loop;
    struct space *spaces;
    struct user *users;      /* those with clients, by id */
    struct client *arrivals; /* those whose greeting is not all here */

    bool is_ready, stopping;
    struct error failure; /* why it will exit with a failure, if so */
    int signal_fd;
    uv_poll_t signals;
    uv_prepare_t before_sleep;
    uv_timer_t idle_timer, watchdog_timer;
};

/* Serves until it is stopped and every engine has ended. The first four members must be set, and
 * the rest zero. Fails if the first engine cannot start, or if one does not stop in order. */
enum status supervisor_run(struct supervisor *supervisor, struct error *err);
/* An engine has opened its devices. The first to do so makes the daemon ready. */
void supervisor_engine_ready(struct supervisor *supervisor);
/* Takes no more clients, and has every engine finish the work that it has accepted. */
void supervisor_stop(struct supervisor *supervisor, const char *reason);
