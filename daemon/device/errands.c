#include "device/errands.h"

#include "base/util.h"

void errands_init(struct errands *errands, int max_threads, void (*wake)(void *context),
                  void *wake_context)
{
    *errands = (struct errands){.wake = wake, .wake_context = wake_context};
    workers_init(&errands->workers, max_threads);
}

void errands_fini(struct errands *errands)
{
    workers_fini(&errands->workers);
}

static void run_errand(struct work_item *work)
{
    struct errand *errand = CONTAINER_OF(work, struct errand, work);
    struct errands *errands = errand->errands;
    errand->run(errand);
    if (mailbox_post(&errands->finished, &errand->item))
        errands->wake(errands->wake_context);
}

void errands_add(struct errands *errands, struct errand *errand)
{
    errand->errands = errands;
    errand->work.run = run_errand;
    workers_add(&errands->workers, &errand->work);
}

int errands_poll(struct errands *errands)
{
    int count = 0;
    for (struct mailbox_item *item = mailbox_collect(&errands->finished); item; item = item->next) {
        struct errand *errand = CONTAINER_OF(item, struct errand, item);
        errand->is_done = true;
        task_wake(errand->waiters);
        count++;
    }
    return count;
}
