/* Memory that a client shares. Only a memfd that cannot shrink is mapped, since touching one that
 * had would end the daemon. The client can still rewrite it at any moment, so the daemon only ever
 * copies these bytes, and checks the copy. */
#pragma once

#include "server/connection.h"

struct region {
    struct region *next;
    uint64_t id;
    char *memory;
    size_t size_bytes;
    struct host_region *host; /* owns the mapping */
};

/* NULL, with the failure recorded, if there is none. */
struct region *region_find(const struct connection *conn, uint64_t id, struct error *err);
void region_free_all(struct connection *conn);
