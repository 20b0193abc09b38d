#include "copier.h"

#include <signal.h>
#include <sys/param.h>

#include "proto/host.h"

enum {
    SLICE_BYTES = 512 << 10,    /* what a thread takes at a time */
    BYTES_PER_THREAD = 4 << 20, /* less does not repay starting one */
    CORES_LEFT_TO_DAEMON = 2,
};

/* Called with the lock held, which it drops while it copies. */
static void copy_slice(struct copier *copier)
{
    uint64_t start = copier->claimed_bytes;
    uint64_t size = MIN(MIN(SLICE_BYTES, copier->chunk_bytes), copier->size_bytes - start);
    int *n_copying = &copier->n_copying[start / copier->chunk_bytes % RING_SLOTS];
    copier->claimed_bytes += size;
    ++*n_copying;
    pthread_mutex_unlock(&copier->lock);
    char *staged = copier->ring + start % (RING_SLOTS * copier->chunk_bytes);
    layout_copy(copier->layout, copier->offset + start, size, staged);
    pthread_mutex_lock(&copier->lock);
    if (--*n_copying == 0)
        pthread_cond_signal(&copier->chunk_copied);
}

static void *copy_while_allowed(void *context)
{
    struct copier *copier = context;
    pthread_mutex_lock(&copier->lock);
    while (!copier->stopping) {
        if (copier->claimed_bytes < copier->allowed_bytes)
            copy_slice(copier);
        else
            pthread_cond_wait(&copier->more_allowed, &copier->lock);
    }
    pthread_mutex_unlock(&copier->lock);
    return NULL;
}

static int count_threads(uint64_t size_bytes)
{
    int cores = host_cores();
    int spare = MAX(cores - 1 - CORES_LEFT_TO_DAEMON, cores / 2);
    return (int)MIN(size_bytes / BYTES_PER_THREAD, (uint64_t)MIN(spare, MAX_COPY_THREADS));
}

void copier_start(struct copier *copier)
{
    pthread_mutex_init(&copier->lock, NULL);
    pthread_cond_init(&copier->more_allowed, NULL);
    pthread_cond_init(&copier->chunk_copied, NULL);
    /* The program's signal handlers must not run on the library's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (int wanted = count_threads(copier->size_bytes); copier->n_threads < wanted;
         copier->n_threads++)
        if (pthread_create(&copier->threads[copier->n_threads], NULL, copy_while_allowed, copier))
            break;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void copier_allow(struct copier *copier, uint64_t n_chunks)
{
    pthread_mutex_lock(&copier->lock);
    copier->allowed_bytes = MIN(n_chunks * copier->chunk_bytes, copier->size_bytes);
    pthread_mutex_unlock(&copier->lock);
    pthread_cond_broadcast(&copier->more_allowed);
}

void copier_finish(struct copier *copier, uint64_t chunk)
{
    uint64_t end = MIN((chunk + 1) * copier->chunk_bytes, copier->size_bytes);
    pthread_mutex_lock(&copier->lock);
    while (copier->claimed_bytes < end)
        copy_slice(copier);
    while (copier->n_copying[chunk % RING_SLOTS])
        pthread_cond_wait(&copier->chunk_copied, &copier->lock);
    pthread_mutex_unlock(&copier->lock);
}

void copier_stop(struct copier *copier)
{
    pthread_mutex_lock(&copier->lock);
    copier->stopping = true;
    pthread_mutex_unlock(&copier->lock);
    pthread_cond_broadcast(&copier->more_allowed);
    for (int i = 0; i < copier->n_threads; i++)
        pthread_join(copier->threads[i], NULL);
    pthread_cond_destroy(&copier->chunk_copied);
    pthread_cond_destroy(&copier->more_allowed);
    pthread_mutex_destroy(&copier->lock);
}
