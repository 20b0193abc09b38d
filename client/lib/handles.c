#include "handles.h"

#include <stdlib.h>

gpuc_handle handles_new(gpuc_connection *conn, size_t count)
{
    conn->next_handle += count;
    return conn->next_handle - count;
}

bool handles_queue_release(gpuc_connection *conn, gpuc_handle handle)
{
    if (conn->n_releases == conn->releases_capacity) {
        size_t capacity = 2 * conn->releases_capacity + MAX_WAITING_RELEASES;
        gpuc_handle *releases = reallocarray(conn->releases, capacity, sizeof(*releases));
        if (!releases)
            return false;
        conn->releases = releases;
        conn->releases_capacity = capacity;
    }
    conn->releases[conn->n_releases++] = handle;
    return true;
}
