/* The listening socket, which only its user can connect to. It replaces a socket that a dead daemon
 * left, but never a live daemon's or any other file. */
#pragma once

#include <sys/stat.h>

#include "server/server.h"

struct listener {
    int fd;
    char *path; /* absolute */
    struct stat identity;
    struct server *server;
    uv_poll_t poll;
    uv_timer_t pause;
};

/* Clients can connect from here on, and wait. Call listener_close even if it fails. */
enum status listener_open(struct listener *listener, const char *path, struct error *err);
/* Hands connections to `server` until that stops. The listener must outlast it. */
enum status listener_start(struct listener *listener, struct server *server, struct error *err);
/* Removes the socket. May be called again. */
void listener_close(struct listener *listener);
