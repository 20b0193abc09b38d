/* The client numbers its own handles, so it can use one before the daemon has replied. Releases
 * are queued, and travel with the next request. */
#pragma once

#include "connection_state.h"

enum {
    MAX_WAITING_RELEASES = 256
};

/* The first of `count` new handles. */
gpuc_handle handles_new(gpuc_connection *conn, size_t count);
/* False when out of memory. */
bool handles_queue_release(gpuc_connection *conn, gpuc_handle handle);
