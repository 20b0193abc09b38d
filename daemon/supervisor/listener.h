/* The listening socket. It replaces a socket that a dead daemon left, but never a live daemon's or
 * any other file. */
#pragma once

#include <sys/stat.h>
#include <uv.h>

#include "base/error.h"

/* Starts zeroed, but for an `fd` of -1. */
struct listener {
    int fd;
    char *path;           /* absolute */
    struct stat identity; /* of the file, if this daemon made it */
    bool is_started;
    uv_poll_t poll;
    uv_timer_t pause;
    void (*on_client)(void *context, int fd);
    void *context;
};

/* Clients can connect from here on, and wait: only its user's, unless it is `for_everyone`. */
enum status listener_open(struct listener *listener, const char *path, bool for_everyone,
                          struct error *err);
/* Takes a socket that listens already, and whose file is another program's to remove. */
enum status listener_adopt(struct listener *listener, int fd, struct error *err);
/* `on_client` takes each accepted socket. The listener must outlast the loop. */
enum status listener_start(struct listener *listener, uv_loop_t *loop,
                           void (*on_client)(void *context, int fd), void *context,
                           struct error *err);
/* Takes one client now, if one is waiting. False if that fails. */
bool listener_accept(struct listener *listener);
/* Stops listening and removes the socket. May be called again. */
void listener_close(struct listener *listener);
void listener_fini(struct listener *listener);
