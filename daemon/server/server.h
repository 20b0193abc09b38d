/* An engine's loop. It serves the connected sockets that it is handed, and does not know where they
 * come from. While it has just had work, and the machine has cores to spare, it polls for more
 * rather than sleep; when idle it uses no time at all. */
#pragma once

#include <stdatomic.h>
#include <uv.h>

#include "plan/request.h"

struct server {
    uv_loop_t loop;
    struct engine engine;
    struct connection *connections;
    struct connection *changed; /* those that connection_update has yet to see */
    int n_connections;
    uint64_t bytes_uploaded, bytes_downloaded, start_ns;

    /* If not 0, it stops after this long with no connection and no name. */
    uint64_t idle_exit_ms;
    /* Called once when it begins to stop, to close whatever else is on the loop. May be NULL. */
    void (*on_stop)(void *context);
    void *stop_context;

    bool stopping, has_loop;
    struct device_set *devices;
    atomic_bool sleeping;
    uv_async_t wake;
    uv_timer_t timer; /* for idling, and then for stopping */
    uv_poll_t signals;
    int signal_fd;
};

/* Must come before any thread starts. The signals that stop a server are then read from a
 * descriptor, which no handler that a driver installs can disturb. */
void server_block_signals(void);
/* Opens the devices. Call server_fini even if it fails. */
enum status server_init(struct server *server, struct device_options devices, struct error *err);
/* Serves until a signal, a client or idleness stops it, and every connection has ended. */
void server_run(struct server *server);
void server_stop(struct server *server, const char *reason);
void server_fini(struct server *server);
