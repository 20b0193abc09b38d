/* Memory shared with the daemon: the caller's buffers, and the ring that other memory is copied
 * through. Each is a memfd whose size is sealed, so that the daemon can map it safely. */
#pragma once

#include "connection.h"

struct client_region {
    LIST_ENTRY(client_region) link;
    uint64_t id;
    char *memory;
    size_t size_bytes;
};

/* Makes conn->ring at least `size_bytes` large. */
gpuc_status region_grow_ring(gpuc_connection *conn, size_t size_bytes, gpuc_error *err);
/* The region that holds all of the range, or NULL. */
struct client_region *region_find(const gpuc_connection *conn, const void *memory,
                                  size_t size_bytes);
/* For a connection that is ending. */
void region_destroy_all(gpuc_connection *conn);
