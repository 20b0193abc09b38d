#include "store/disk/worker.h"

/* Lives on the stack of the task that waits for it. */
struct disk_work {
    struct errand errand;
    disk_work_fn *function;
    void *context;
    struct error error;
};

static void run_disk_work(struct errand *errand)
{
    struct disk_work *work = CONTAINER_OF(errand, struct disk_work, errand);
    work->function(work->context, &work->error);
}

enum status disk_run(struct errands *disk, disk_work_fn *work, void *context, struct error *err)
{
    struct waiters owner = {0};
    struct disk_work disk_work = {{run_disk_work, &owner}, work, context};
    errands_add(disk, &disk_work.errand);
    task_wait(&owner);
    enum status status = error_copy(err, &disk_work.error);
    error_clear(&disk_work.error);
    return status;
}
