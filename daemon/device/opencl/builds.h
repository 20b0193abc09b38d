/* The programs that wait to be built, and the threads that build them. For the device's thread.
 *
 * What a request waits for is built first, at the engine's own CPU priority. The rest is built
 * when nothing is waited for, at a low one, beginning with what has been asked for most often. */
#pragma once

#include "device/opencl/builder.h"
#include "device/opencl/launch.h"
#include "device/workers.h"

enum {
    MAX_BUILD_THREADS = 16,  /* of each priority */
    MAX_QUEUED_BUILDS = 256, /* not counting those that a step needs now */
};

/* A program's place in all this. Guarded by the lock. */
struct build {
    enum build_need need; /* NEED_NONE unless it is in the queue */
    bool is_running;
    bool is_shared; /* it has been offered to the cache that spaces share */
    uint64_t n_asks;
    struct text variants;  /* all that have been asked for, as variants.h writes them */
    size_t prepared_bytes; /* of those, from the start */
    struct build *prev, *next;
};

struct build_thread {
    struct work_item work;
    struct opencl *cl;
    bool is_active, is_urgent;
};

struct builds {
    /* Fixed once the device is open. */
    const char *builder_path; /* NULL if all is built in this process */
    bool prepares_variants;

    bool is_held, has_news; /* the device thread's own */
    _Atomic bool is_closing;

    pthread_mutex_t lock;
    struct build *queue;
    int n_queued, n_running, n_urgent_running;
    struct workers urgent_workers, background_workers;
    struct build_thread urgent[MAX_BUILD_THREADS], background[MAX_BUILD_THREADS];
};

void builds_init(struct opencl *cl, const struct device_options *options);
/* Drops the queue and ends builders. Waits only for what this process is compiling. */
void builds_fini(struct opencl *cl);

/* Queues what the program lacks. A backend_wake follows each build. */
void builds_ask(struct compiled_program *program, enum build_need need);
/* Whether a launch over this grid would start without compiling. If not, asks for that. */
bool builds_ask_variant(struct compiled_program *program, const struct kernel_variant *variant,
                        enum build_need need);
/* Between these no build is started, so that each gets all of its variants at once. */
void builds_hold(struct opencl *cl);
void builds_release(struct opencl *cl);

/* Whether it is neither queued nor being built. */
bool build_is_idle(struct compiled_program *program);
/* Whether nothing that was asked of it remains to be done. */
bool build_is_complete(struct compiled_program *program);
