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

struct block {
    void *memory;
    uint64_t size_bytes;
    uint64_t charged_bytes;           /* the size asked for */
    uint64_t last_batch[QUEUE_COUNT]; /* that uses it; kept by whoever queues a command */
    uint64_t idle_since_ns;
    struct block *prev, *next;   /* in its class while idle; else for its holder */
    struct block *older, *newer; /* among all idle blocks */
};

struct pool {
    struct backend *backend;
    struct inflight *inflight;
    uint64_t held_bytes; /* in all blocks */
    struct block *classes[POOL_CLASSES];
    struct block *idle; /* oldest first */
    /* Any thread may read these. */
    _Atomic uint64_t resident_bytes, peak_bytes, idle_bytes;
};

void pool_init(struct pool *pool, struct backend *backend, struct inflight *inflight);
/* Every block must be back, and nothing in flight. */
void pool_fini(struct pool *pool);

/* By how much `size_bytes` more would pass the limit; 0 if it would not. */
uint64_t pool_shortfall(const struct pool *pool, uint64_t size_bytes);
/* A block for use on `queue`. When memory is short, this waits for the work in flight. */
enum status pool_take(struct pool *pool, uint64_t size_bytes, enum queue queue,
                      struct block **block, struct error *err);
/* Takes a block off the account, ahead of pool_return. From any thread. */
void pool_refund(struct pool *pool, const struct block *block);
void pool_return(struct pool *pool, struct block *block);

/* Frees the blocks that have long been idle at `time_ns`. Gives the time to call again, or
 * NEVER. */
uint64_t pool_trim(struct pool *pool, uint64_t time_ns);
