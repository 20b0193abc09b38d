/* File work on other threads, for which a task can wait while the loop carries on. */
#pragma once

#include "base/error.h"
#include "device/mailbox.h"
#include "device/workers.h"

struct disk {
    struct workers workers;
    struct mailbox finished;
    /* Called on another thread, to make the loop thread call disk_poll. */
    void (*wake)(void *context);
    void *wake_context;
};

typedef enum status disk_work_fn(void *context, struct error *err);

void disk_init(struct disk *disk, void (*wake)(void *context), void *wake_context);
void disk_fini(struct disk *disk);
/* Within a task: runs `work` and waits for it, even if the client leaves. Meanwhile the loop thread
 * must leave `context` alone, but may use `err`. */
enum status disk_run(struct disk *disk, disk_work_fn *work, void *context, struct error *err);
/* Wakes the tasks whose work is done, and gives their number. */
int disk_poll(struct disk *disk);
