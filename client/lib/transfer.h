/* Moves the contents of a value that is too large for a message. Parts that lie in a shared buffer
 * go directly; the rest goes through the ring, where copying overlaps with the device's work. */
#pragma once

#include "connection.h"
#include "layout.h"

/* Carries out the transfer that the daemon has open, and finishes it. Whatever the outcome, the
 * daemon is done with the caller's memory on return. */
gpuc_status transfer_run(gpuc_connection *conn, const struct host_layout *layout,
                         const gpuc_transfer_options *options, gpuc_error *err);
/* Closes the open transfer, with no effect. */
void transfer_abandon(gpuc_connection *conn);
