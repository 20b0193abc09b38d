/* One client. A task of its own takes its frames in order, and stops while the client has too much
 * in flight or leaves its replies unread; the socket is then not read either, so what a client can
 * make the daemon hold is bounded. However it ends, all that it held is freed. */
#pragma once

#include <sys/socket.h>

#include "proto/frame.h"
#include "proto/gpuc.pb-c.h"
#include "server/server.h"

enum {
    REMEMBERED_MOVES = 256
};

struct connection {
    struct server *server;
    struct connection *prev, *next, *prev_changed, *next_changed;
    struct session session;
    struct admission admission;
    struct ucred peer;

    int fd, events;
    uv_poll_t poll;
    struct byte_queue input, output;
    struct fd_queue fds;
    uint32_t newest_type; /* that the client can download */
    bool greeted, has_task, closing, has_hung_up;
    bool is_torn;    /* counted in shared_state's n_torn */
    bool is_stalled; /* nothing has happened since the last connection_close_if_stalled */

    int n_rpcs;
    size_t rpc_bytes;      /* the memory of those calls */
    struct error deferred; /* the first failure of a quiet request since the last sync */
    bool used_devices;
    struct region *regions;
    struct transfer *transfer;
    /* The latest handles that moves consumed, kept so that using one can say what became of it. */
    uint64_t moved[REMEMBERED_MOVES];
    uint64_t n_moves;
};

/* Serves a connected socket whose greeting is still to be read. Takes `fd`, even if it cannot. */
void connection_open(struct server *server, int fd, struct admission admission);
/* When the server begins to stop: takes in what the client has sent, and after that only the rest
 * of an open transfer. The connection ends when all that is answered. */
void connection_wind_down(struct connection *conn);
/* Closes it if it has done nothing but wait for its client since the last call. */
void connection_close_if_stalled(struct connection *conn);
/* Drops the client's queued work and ends the connection, after one try at sending its replies. */
void connection_close(struct connection *conn);
/* Closes it for a fault after which its frames cannot be trusted, and tells the client. */
void connection_fail(struct connection *conn, enum status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

void connection_reply(struct connection *conn, const Gpuc__Reply *reply);
/* Has the loop call connection_update at the end of its turn. */
void connection_changed(struct connection *conn);
/* Sends, starts the task and watches the socket, as far as each is due. */
void connection_update(struct connection *conn);
