/* Starts the user's private daemon. Clients that try at once take turns under a lock, so the first
 * starts it and the rest find it running. */
#pragma once

#include "error.h"

/* Gives a socket connected to the daemon at `socket_path`, which is the user's own. A new
 * daemon opens `space` first, which may be NULL. */
gpuc_status start_daemon(const char *socket_path, const char *space, int *fd, gpuc_error *err);
