#include "store/disk/worker.h"

#include "base/task.h"

enum {
    MAX_DISK_THREADS = 4 /* so that one long sync holds up nobody else's file */
};

/* Lives on the stack of the task that waits for it. */
struct disk_work {
    struct disk *disk;
    disk_work_fn *function;
    void *context;
    struct error error;
    struct work_item work;
    struct mailbox_item item;
    struct waiters owner;
};

void disk_init(struct disk *disk, void (*wake)(void *context), void *wake_context)
{
    *disk = (struct disk){.wake = wake, .wake_context = wake_context};
    workers_init(&disk->workers, MAX_DISK_THREADS);
}

void disk_fini(struct disk *disk)
{
    workers_fini(&disk->workers);
}

static void run_errand(struct work_item *work)
{
    struct disk_work *work_item = CONTAINER_OF(work, struct disk_work, work);
    struct disk *disk = work_item->disk;
    work_item->function(work_item->context, &work_item->error);
    if (mailbox_post(&disk->finished, &work_item->item))
        disk->wake(disk->wake_context);
}

enum status disk_run(struct disk *disk, disk_work_fn *work, void *context, struct error *err)
{
    struct disk_work work_item = {disk, work, context, .work.run = run_errand};
    workers_add(&disk->workers, &work_item.work);
    task_wait(&work_item.owner);
    enum status status = error_copy(err, &work_item.error);
    error_clear(&work_item.error);
    return status;
}

int disk_poll(struct disk *disk)
{
    int count = 0;
    for (struct mailbox_item *item = mailbox_collect(&disk->finished); item; item = item->next) {
        task_wake(&CONTAINER_OF(item, struct disk_work, item)->owner);
        count++;
    }
    return count;
}
