/* A value's contents on their way between a client and a device. A small value's move within one
 * call; a large one's stay open on the connection while its chunks come. An upload is published
 * only when every byte has been written, so nobody sees what its memory held before. */
#pragma once

#include "proto/contents.h"
#include "server/rpc.h"

struct transfer {
    struct value *value; /* contiguous; a reference */
    struct contents contents;
    uint64_t moved_bytes;
    struct error failure; /* of a chunk */

    bool is_upload;
    uint64_t handle; /* where an upload goes: here, or if 0 to `name` */
    char *name;
};

/* Lays out `description`, and leaves `value` to the caller. NULL on failure. */
struct transfer *transfer_new(struct rpc *rpc, const Gpuc__Value *description);
/* Accepts NULL. */
void transfer_free(struct transfer *transfer);
/* Queues the copy of a range of the contents from or to `memory`, which lies in `region` or, if
 * that is NULL, in the call. */
enum status transfer_copy(struct rpc *rpc, struct transfer *transfer, uint64_t offset,
                          uint64_t size_bytes, char *memory, struct host_region *region);
/* Waits for the call's work so far, and on success gives `transfer` to the connection. */
enum status transfer_open(struct rpc *rpc, struct transfer *transfer);

/* Checks an upload whose contents are all queued, and gives it its handle or name. Waits. */
enum status upload_publish(struct rpc *rpc, struct transfer *transfer);
/* Puts the contents of `value` in its description, unless they are more than `limit_bytes`. */
enum status download_inline(struct rpc *rpc, struct value *value, uint64_t limit_bytes,
                            Gpuc__Value *description);
