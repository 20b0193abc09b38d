/* An engine on the mock, on a thread of this process, where a test can reach into its allocations
 * and a fuzzer can watch its branches. One runs at a time. Anything that goes wrong aborts. */
#pragma once

#include <gpuc.h>

/* A folder of this process's own, removed at exit. It is the engine's state folder. */
const char *embedded_folder(void);
const char *embedded_socket_path(void);

/* With two devices of 1 MiB, and no saved file but those that the caller has just put there. */
void embedded_start(void);
gpuc_status embedded_connect(gpuc_connection **conn, gpuc_error *err);
/* Lets it answer what has arrived, for a moment. Then checks that ending gives everything back,
 * and deletes what it saved. */
void embedded_stop(void);
