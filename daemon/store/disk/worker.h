/* File work on other threads. */
#pragma once

#include "base/error.h"
#include "device/errands.h"

enum {
    MAX_DISK_THREADS = 4 /* so that one long sync holds up nobody else's file */
};

typedef enum status disk_work_fn(void *context, struct error *err);

/* Within a task: runs `work` and waits for it, even if the client leaves. Meanwhile the loop thread
 * must leave `context` alone, but may use `err`. */
enum status disk_run(struct errands *disk, disk_work_fn *work, void *context, struct error *err);
