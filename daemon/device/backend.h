/* What a kind of device implements. The rest of this folder supplies the thread, the order of
 * jobs, the pool and its accounts, so a backend only carries out single commands.
 *
 * Calls come on the device's own thread unless a comment says otherwise, with ranges already
 * checked. A `memory` is whatever `allocate` gave, and is never empty. */
#pragma once

#include <stdatomic.h>

#include "base/arena.h"
#include "device/device.h"
#include "device/tunable.h"
#include "device/user_kernel.h"

/* Not a failure, so no error is recorded: nothing was queued because something is being prepared
 * on another thread. The same call is made again after backend_wake. */
#define NOT_YET ((enum status)255)

/* Each queue runs its commands in order. Nothing orders one against the other. */
enum queue {
    QUEUE_COMPUTE,
    QUEUE_COPY,
    QUEUE_COUNT
};

struct bound_slot {
    void *memory;
    int64_t offset;          /* in elements of the slot's type */
    uint64_t capacity_bytes; /* of the buffer, from the start of `memory`; may be 0 */
};

/* One run of a step, on the compute queue. */
struct step_run {
    const struct step *step;
    const struct bound_slot *slots;
    const union scalar *scalars;
    void *status_word; /* memory holding the job's u64; NULL unless `step->has_checks` */
    bool timed;

    /* Set by the backend. One that has fences also sets the times, if `timed`. */
    int kernel_launches;
    enum tier tier;
    uint64_t start_ns, duration_ns;
};

/* Memory from the device's pool, holding anything, which is the step's until its last kernel
 * ends. Counts against the memory limit. */
enum status step_run_scratch(struct step_run *run, uint64_t size_bytes, void **memory,
                             struct error *err);
/* Whether that much more is within the limit, with nothing spilled. */
bool step_run_has_room(struct step_run *run, uint64_t size_bytes);

struct backend;

/* E_DEVICE_LOST from any call fails every later job on the device. */
struct backend_ops {
    /* On the loop thread, after the device's thread has ended. */
    void (*close)(struct backend *backend);

    /* Gives E_MEMORY when the device is full; the pool then frees what it can and asks again. */
    enum status (*allocate)(struct backend *backend, uint64_t size_bytes, void **memory,
                            struct error *err);
    /* No queued command uses the memory. */
    void (*release)(struct backend *backend, void *memory);

    /* The host memory lasts until a later fence on `queue` has passed. `size_bytes` is not 0. */
    enum status (*write)(struct backend *backend, enum queue queue, void *memory,
                         uint64_t offset_bytes, const void *from, size_t size_bytes,
                         struct error *err);
    enum status (*read)(struct backend *backend, enum queue queue, void *memory,
                        uint64_t offset_bytes, void *to, size_t size_bytes, struct error *err);

    /* May give NOT_YET. */
    enum status (*run)(struct backend *backend, struct step_run *run, struct error *err);
    /* On the loop thread, so it reads only what is fixed once the device is open. */
    void (*describe)(const struct backend *backend, const struct step *step, struct text *out);
    /* Sets the `tier` of a step that has no memory yet, and with `asks` starts the builds that it
     * will need. NULL if the backend has no compiler, as are the next two. */
    void (*foresee)(struct backend *backend, struct step_run *run, bool asks);
    /* As device_warm, on the loop thread. */
    enum status (*warm)(struct backend *backend, struct warm_progress *progress, struct error *err);
    /* Does a short piece of the backend's own work, after a backend_wake while `needs_tending`. */
    void (*tend)(struct backend *backend);
    /* Fills in the program's kernels. May give NOT_YET. NULL if the backend has no compiler. */
    enum status (*build)(struct backend *backend, struct user_program *program, struct error *err);
    /* As in tunable.h, on the loop thread. NULL if the backend has no tunables. */
    struct tunable_state (*tunable_state)(const struct backend *backend, int number);
    void (*tune)(struct backend *backend, enum tuning_source source,
                 const struct tuning_changes *changes);

    /* The rest are NULL in a backend whose commands have finished when their calls return. */

    /* Starts what is queued, and gives a fence that passes when all of it has finished. */
    enum status (*fence_new)(struct backend *backend, enum queue queue, void **fence,
                             struct error *err);
    /* OK once passed, NOT_YET before, or the failure of a command before it. */
    enum status (*fence_poll)(struct backend *backend, void *fence, struct error *err);
    /* Asks for a backend_wake when the fence passes. */
    void (*fence_watch)(struct backend *backend, void *fence);
    void (*fence_free)(struct backend *backend, void *fence);

    /* Makes transfers within the range run at full speed, or gives NULL if it cannot. Both are
     * slow, and are called on another thread. NULL where pinning gains nothing. */
    void *(*pin)(struct backend *backend, void *base, size_t size_bytes);
    void (*unpin)(struct backend *backend, void *pinned);
};

/* The first member of a backend's own state. Opening a backend zeroes it, then sets `ops`,
 * `tunables` and, of `info`, all but the index, name and limit_bytes. */
struct backend {
    const struct backend_ops *ops;
    struct device_info info;
    struct tunables tunables;
    struct device *device;                               /* set before the first call */
    _Atomic uint64_t kernel_compiles, kernel_cache_hits; /* as in device_stats */
    _Atomic uint64_t builds_waiting;
    _Atomic bool needs_tending;
};

/* Makes the device's thread poll its fences and repeat the calls that gave NOT_YET. From any
 * thread, until `close` returns. */
void backend_wake(struct backend *backend);

/* Memory that lasts as long as the program, for what `build` fills in. */
struct arena *user_program_arena(struct user_program *program);

/* Opens one mock device. */
enum status mock_open(unsigned hidden_features, struct backend **backend, struct error *err);
/* Opens the OpenCL devices that `options` select, by "auto", "gpu" or "cpu", GPUs first: at least
 * one, at most MAX_DEVICES. Adds those that it passes over to `rejected`. */
enum status opencl_open(const struct device_options *options, struct backend **backends, int *count,
                        struct rejected_devices *rejected, struct error *err);
void opencl_builder_main(void);
