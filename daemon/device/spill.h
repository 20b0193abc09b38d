/* Buffers that wait in host memory while their device is short of room. For the device's thread.
 *
 * A device lists the buffers that have its memory, least recently used first. Moving one either way
 * waits for the work in flight, so it needs no ordering against any client; and it gives up the old
 * copy only when the new one is whole, so a failure loses nothing. */
#pragma once

#include "device/runtime.h"
#include "device/window.h"

/* Marks the command's buffers as the ones in use, which stay where they are. */
void spill_protect(struct device *device, const struct job_command *command);
/* Gives a buffer in use its block, and brings back its contents if they are on the host. The
 * buffer or the pool has the block afterwards, whatever happens. */
enum status spill_give_block(struct device_buffer *buffer, struct pool_block *block,
                             enum queue queue, struct error *err);
/* Copies part of a spilled buffer to the start of `block`. */
enum status spill_fill_window(const struct device_buffer *buffer, struct window window,
                              const struct pool_block *block, enum queue queue, struct error *err);
/* Takes a buffer's block back to the pool, which has already refunded it. */
void spill_return_block(struct device_buffer *buffer);
/* Frees its contents on the host, if any. From the thread that let go of it last. */
void spill_drop_copy(struct device_buffer *buffer);

/* Moves a buffer that is held to the host. Says whether it did. */
bool spill_buffer(struct device_buffer *buffer);
/* Moves at least `size_bytes` to the host, or nothing if that much cannot go. Says whether it did.
 */
bool spill_make_room(struct device *device, uint64_t size_bytes);
/* Whether the limit on host memory is what keeps spill_make_room from that. */
bool spill_is_full(const struct device *device, uint64_t size_bytes);
