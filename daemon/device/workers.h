/* Threads for slow driver calls, such as compiling and pinning, that must not hold up a device.
 * They start when there is work and end when there is none. */
#pragma once

#include <pthread.h>

/* A member of whatever is worked on. `run` may free it. */
struct work_item {
    void (*run)(struct work_item *work);
    struct work_item *prev, *next;
};

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t idle;
    struct work_item *waiting;
    int n_threads, max_threads;
    int niceness; /* added to that of the process; may be set before any work is added */
};

void workers_init(struct workers *workers, int max_threads);
/* Waits until all work has been done. */
void workers_fini(struct workers *workers);
/* From any thread. If no thread can be started, the caller does the work. */
void workers_add(struct workers *workers, struct work_item *work);
