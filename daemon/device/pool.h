/* A device's memory: its account, and blocks kept for reuse. For the device's thread, unless a
 * comment says otherwise.
 *
 * A block comes back while commands that use it are still in flight. It may be taken again at once
 * for the same queue, which keeps the order, and for the other queue when they have passed.
 *
 * The limit applies to the sizes asked for, so whatever adds up to it fits. Idle blocks are freed
 * to keep what is held within the limit too, which only the rounding of live blocks can pass. */
#pragma once

#include "device/inflight.h"

enum {
    POOL_CLASSES = 64 * 32
};

struct pool_block {
    void *memory;
    uint64_t size_bytes;
    uint64_t charged_bytes;           /* the size asked for */
    uint64_t last_batch[QUEUE_COUNT]; /* that uses it; kept by whoever queues a command */
    uint64_t idle_since_ns;
    struct pool_block *prev, *next;   /* in its class while idle; else for its holder */
    struct pool_block *older, *newer; /* among all idle blocks */
};

struct memory_pool {
    struct backend *backend;
    struct inflight *inflight;
    uint64_t held_bytes; /* in all blocks */
    struct pool_block *classes[POOL_CLASSES];
    struct pool_block *idle; /* oldest first */
    /* Any thread may read these. */
    _Atomic uint64_t resident_bytes, peak_bytes, idle_bytes;
};

void pool_init(struct memory_pool *pool, struct backend *backend, struct inflight *inflight);
/* Every block must be back, and nothing in flight. */
void pool_fini(struct memory_pool *pool);

/* By how much `size_bytes` more would pass the limit; 0 if it would not. */
uint64_t pool_shortfall(const struct memory_pool *pool, uint64_t size_bytes);
/* A block for use on `queue`. When memory is short, this waits for the work in flight. */
enum status pool_take(struct memory_pool *pool, uint64_t size_bytes, enum queue queue,
                      struct pool_block **block, struct error *err);
/* Takes a block off the account, ahead of pool_return. From any thread. */
void pool_refund(struct memory_pool *pool, const struct pool_block *block);
void pool_return(struct memory_pool *pool, struct pool_block *block);

/* Frees the blocks that have long been idle at `time_ns`. Gives the time to call again, or
 * NEVER. */
uint64_t pool_trim(struct memory_pool *pool, uint64_t time_ns);
