/* Work on other threads, for which a task can wait while the loop carries on. */
#pragma once

#include "base/task.h"
#include "device/mailbox.h"
#include "device/workers.h"

/* A member of whatever is worked on. The caller sets the first two fields. */
struct errand {
    void (*run)(struct errand *errand);
    struct waiters *waiters; /* woken when it is done */
    bool is_done;            /* only the loop thread touches this */
    struct errands *errands;
    struct work_item work;
    struct mailbox_item item;
};

struct errands {
    struct workers workers;
    struct mailbox finished;
    /* Called on another thread, to make the loop thread call errands_poll. */
    void (*wake)(void *context);
    void *wake_context;
};

void errands_init(struct errands *errands, int max_threads, void (*wake)(void *context),
                  void *wake_context);
void errands_fini(struct errands *errands);
/* The errand must last until it is done. */
void errands_add(struct errands *errands, struct errand *errand);
/* Marks those that have run as done, and gives their number. */
int errands_poll(struct errands *errands);
