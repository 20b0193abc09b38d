#include "device/workers.h"

#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/hash.h"

void workers_init(struct workers *workers, int max_threads)
{
    *workers = (struct workers){.max_threads = max_threads};
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->idle, NULL);
}

void workers_fini(struct workers *workers)
{
    pthread_mutex_lock(&workers->lock);
    while (workers->n_threads > 0)
        pthread_cond_wait(&workers->idle, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_destroy(&workers->idle);
    pthread_mutex_destroy(&workers->lock);
}

static void *work_until_idle(void *context)
{
    struct workers *workers = context;
    pthread_mutex_lock(&workers->lock);
    while (workers->waiting) {
        struct work_item *work = workers->waiting;
        DL_DELETE(workers->waiting, work);
        pthread_mutex_unlock(&workers->lock);
        work->run(work);
        pthread_mutex_lock(&workers->lock);
    }
    workers->n_threads--;
    pthread_cond_signal(&workers->idle);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

static void *run_thread(void *context)
{
    const struct workers *workers = context;
    if (workers->niceness)
        setpriority(PRIO_PROCESS, (id_t)gettid(),
                    getpriority(PRIO_PROCESS, (id_t)getpid()) + workers->niceness);
    return work_until_idle(context);
}

void workers_add(struct workers *workers, struct work_item *work)
{
    pthread_mutex_lock(&workers->lock);
    DL_APPEND(workers->waiting, work);
    bool has_room = workers->n_threads < workers->max_threads;
    workers->n_threads += has_room;
    pthread_mutex_unlock(&workers->lock);
    if (!has_room)
        return;

    pthread_t thread;
    if (pthread_create(&thread, NULL, run_thread, workers) == 0)
        pthread_detach(thread);
    else
        work_until_idle(workers);
}
