/* Copies a range of a value's contents through the ring on several threads, since one thread's
 * memcpy is a sixth as fast as the bus. The range is cut into chunks, which take the ring's slots
 * in turn. Threads run ahead as far as the caller allows, and last only as long as the copier. */
#pragma once

#include <pthread.h>

#include "layout.h"

enum {
    RING_SLOTS = 8,
    MAX_COPY_THREADS = 11,
};

struct copier {
    /* Set by the caller. `chunk_bytes` is a power of two, and the size of a slot. */
    const struct host_layout *layout;
    uint64_t offset, size_bytes, chunk_bytes;
    char *ring;

    pthread_t threads[MAX_COPY_THREADS];
    int n_threads;
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t more_allowed, chunk_copied;
    uint64_t claimed_bytes, allowed_bytes;
    int n_copying[RING_SLOTS];
    bool stopping;
};

/* Cannot fail: without threads, the caller does all of the copying. */
void copier_start(struct copier *copier);
/* Lets the first `n_chunks` be copied: their slots are ready. */
void copier_allow(struct copier *copier, uint64_t n_chunks);
/* Helps to copy until all of an allowed chunk is done. */
void copier_finish(struct copier *copier, uint64_t chunk);
void copier_stop(struct copier *copier);
