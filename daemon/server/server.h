/* An engine's loop. It serves the connected sockets that it is handed, and does not know where they
 * come from. While it has just had work, and the machine has cores to spare, it polls for more
 * rather than sleep; when idle it uses no time at all. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "request/request.h"
#include "server/channel.h"
#include "server/options.h"
#include "server/tuning.h"

struct server;

/* How the process around a server hears from it. */
struct server_hooks {
    /* After a turn that had work, and before that turn's replies are sent. */
    void (*on_work)(struct server *server);
    /* Before each sleep with no client, and nothing that an exit would lose. */
    void (*on_empty)(struct server *server);
    /* Must lead to server_stop, until which the client gets no reply. */
    void (*on_stop_asked)(struct server *server);
};

struct server {
    uv_loop_t loop;
    const struct options *options;
    struct engine engine;
    struct space_tuning tunings[MAX_DEVICES];
    struct connection *connections;
    struct connection *changed; /* those that connection_update has yet to see */
    int n_connections;
    struct rpc *jobs; /* the calls that can be listed and cancelled, oldest first */
    uint64_t bytes_uploaded, bytes_downloaded, start_ns;

    /* Both are NULL in a server that has no supervisor. */
    const struct server_hooks *hooks;
    struct shared_state *shared;

    struct waiters stop_begun;
    bool stopping, has_loop;
    struct device_set *devices;
    atomic_bool sleeping;
    uv_async_t wake;
    uv_timer_t stop_timer, deadline_timer;
    uint64_t next_deadline_ns; /* for which that timer is set, or 0 */
    uv_timer_t warm_timer;
    uv_poll_t signals;
    int signal_fd;
};

/* Must come before any thread starts. The signals that stop a server are then read from a
 * descriptor, which no handler that a driver installs can disturb. */
void server_block_signals(void);
/* The signals that it blocks. */
sigset_t server_stop_signals(void);
/* Opens the devices. `options` must last. Call server_fini even if it fails. */
enum status server_init(struct server *server, const struct options *options, struct error *err);
/* Takes the state folder and the names and tuning saved there. Must come before server_run. */
enum status server_restore(struct server *server, struct error *err);
/* warm.c: has the general programs built after a short while, if the options say so. */
void server_warm_soon(struct server *server);
/* Serves until it has been stopped, and every connection has ended. */
void server_run(struct server *server);
/* Ends each connection once the requests that have arrived on it are answered. */
void server_stop(struct server *server);
void server_fini(struct server *server);
