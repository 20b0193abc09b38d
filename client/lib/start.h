/* Starts the user's private daemon. Clients that try at once take turns under a lock, so the first
 * starts it and the rest find it running. */
#pragma once

#include "error.h"

/* Gives a socket connected to the daemon at `socket_path`, which is the user's own. */
gpuc_status start_daemon(const char *socket_path, int *fd, gpuc_error *err);
