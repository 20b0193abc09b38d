/* An open OpenCL device, as the files of its host runtime share it. Launchers see only launch.h. */
#pragma once

#include "device/opencl/codegen/tuning.h"
#include "device/opencl/launch.h"
#include "device/opencl/objects.h"
#include "device/opencl/programs.h"
#include "kernels/transfer/gather_reads.h"

/* A ring of pinned memory for small transfers (transfer.c). Positions only grow. */
struct staging_ring {
    cl_mem memory;
    char *host;
    uint64_t head, tail;
};

/* Where the bytes of a read belong. */
struct delivery {
    void *to;
    size_t size_bytes;
};

/* Reads on the compute queue that the driver has not been given yet (small_reads.c). */
struct small_reads {
    cl_mem gathered; /* the buffer that gather_reads fills */
    int count;
    cl_mem sources[GATHER_PIECES];
    uint64_t offsets_bytes[GATHER_PIECES];
    struct delivery deliveries[GATHER_PIECES];
    cl_int failure; /* an error in queueing them, which the next fence reports */
};

enum {
    MEMO_SLOTS = 4096
};

struct step_memo {
    uint64_t step_id;
    size_t size_bytes;
    void *data;
    bool is_ready;       /* a rehearsal found all of the step's fused programs built */
    uint64_t alignments; /* of its slots then, which may decide the kernels */
};

struct retuning {
    struct tuning_lookup lookup; /* the loop thread's */
    pthread_mutex_t lock;        /* guards the tuning in the device's facts */
    _Atomic bool is_due;
    struct opencl_facts facts; /* the copy that the device's thread launches by */
};

struct warming {
    pthread_mutex_t lock;
    struct warm_progress progress;
    struct error failure;
    bool is_stale; /* the tuning has changed, and so has the list */
};

struct opencl {
    struct backend backend;
    struct backend_ops ops;
    struct retuning retuning;
    struct warming warming;
    struct builds builds;

    /* Fixed once open, so any thread may use them. */
    struct opencl_facts facts;
    cl_device_id id;
    uint64_t max_allocation_bytes;
    bool rounds_correctly;    /* f32 division and square root, if asked to */
    unsigned hidden_features; /* as in device_options */
    bool clears_memory;       /* as in device_options */
    enum compile_mode compile_mode;
    char *cache_dir;        /* may be NULL */
    char *shared_cache_dir; /* likewise */
    cl_context context;
    cl_command_queue queues[QUEUE_COUNT];
    cl_command_queue side_queue; /* has profiling; whatever is put on it is waited for at once */
    cl_command_queue pin_queue;
    cl_mem check_positions; /* see checks.c; NULL on a device with 64-bit atomics */
    cl_mem probe;           /* read to learn whether the context still works */

    /* The device thread's own. */
    cl_event last_events[QUEUE_COUNT]; /* the last command's, if any, to serve as a fence */
    struct staging_ring staging;
    struct small_reads small_reads;
    struct programs programs;
    struct step_memo memos[MEMO_SLOTS];

    _Atomic int n_callbacks; /* how many the driver has yet to make */
};

static inline struct opencl *opencl_of(const struct backend *backend)
{
    return CONTAINER_OF(backend, struct opencl, backend);
}

/* drivers.c: loads the drivers, set up as `options` say, and lists their platforms. */
int drivers_load(const struct device_options *options, cl_platform_id *platforms, int capacity);

/* discovery.c: fills in the facts and `backend.info` from `id`. */
void opencl_learn_facts(struct opencl *cl);

/* checks.c */
enum status checks_init(struct opencl *cl, struct error *err);
/* This and small_reads_request_program are for the rehearsal of warm.c. */
enum status checks_request_program(struct launch *launch);
/* Calls `run`, and sees that the step's failed checks reach the job's status word. */
enum status checks_run(struct launch *launch, enum status (*run)(struct launch *launch));

/* hidden.c */
/* Takes the hidden features out of the facts. */
void hidden_apply(struct opencl *cl);
/* Appends the lines that keep a program from compiling if it uses one of them. */
void hidden_write_guard(const struct opencl *cl, struct text *source);

/* opencl.c */
enum status opencl_open_device(cl_device_id id, const struct device_options *options,
                               struct backend **backend, struct error *err);

/* errors.c: OK for CL_SUCCESS. Otherwise records that the device failed to do `action`. */
enum status opencl_check(struct opencl *cl, cl_int code, const char *action, struct error *err);

/* transfer.c: the backend's operations of these names. */
enum status staging_init(struct opencl *cl, struct error *err);
void staging_fini(struct opencl *cl);
/* Hands out what the reads before position `end` brought, and frees that much of the ring. */
void staging_retire(struct staging_ring *staging, uint64_t end);
size_t deliveries_size(const struct delivery *deliveries, int count);
/* Room in the ring for one read that brings all these, end to end. NULL if there is none. */
char *staging_expect(struct staging_ring *staging, const struct delivery *deliveries, int count);
/* Queue a read at once: straight into `to`, or by way of the ring if it fits. */
cl_int transfer_read(struct opencl *cl, enum queue queue, cl_mem memory, uint64_t offset_bytes,
                     void *to, size_t size_bytes, bool may_end_batch);
cl_int transfer_deliver(struct opencl *cl, enum queue queue, cl_mem memory, uint64_t offset_bytes,
                        struct delivery delivery, bool may_end_batch);
enum status opencl_write(struct backend *backend, enum queue queue, void *memory,
                         uint64_t offset_bytes, const void *from, size_t size_bytes,
                         struct error *err);
enum status opencl_read(struct backend *backend, enum queue queue, void *memory,
                        uint64_t offset_bytes, void *to, size_t size_bytes, struct error *err);
void *opencl_pin(struct backend *backend, void *base, size_t size_bytes);
void opencl_unpin(struct backend *backend, void *pinned);

/* small_reads.c */
enum status small_reads_init(struct opencl *cl, struct error *err);
enum status small_reads_request_program(struct launch *launch);
/* Between steps. False if the read has to be queued now. */
bool small_reads_hold(struct opencl *cl, cl_mem memory, uint64_t offset_bytes,
                      struct delivery delivery);
/* Gives the driver all that are held. */
void small_reads_queue(struct opencl *cl, bool ends_batch);
/* Does so if one of them reads `changed`, which the next command may write. */
void small_reads_precede(struct opencl *cl, cl_mem changed);

/* fence.c */
/* The queue, for one more command. */
cl_command_queue opencl_next_on(struct opencl *cl, enum queue queue);
enum status opencl_fence_new(struct backend *backend, enum queue queue, void **fence,
                             struct error *err);
enum status opencl_fence_poll(struct backend *backend, void *fence, struct error *err);
void opencl_fence_watch(struct backend *backend, void *fence);
void opencl_fence_free(struct backend *backend, void *fence);
/* Waits for the driver's last callbacks. */
void fences_fini(struct opencl *cl);

/* launch.c */
enum status opencl_run(struct backend *backend, struct step_run *run, struct error *err);
void opencl_describe(const struct backend *backend, const struct step *step, struct text *out);
void opencl_foresee(struct backend *backend, struct step_run *run, bool asks);
/* As launch_rehearse, between steps and with none. */
enum status launch_rehearse_alone(struct opencl *cl, enum status (*run)(struct launch *launch),
                                  struct rehearsal *rehearsal, struct error *err);
struct opencl *launch_device(const struct launch *launch);
void memos_forget(struct opencl *cl);

/* retune.c */
void retuning_init(struct opencl *cl);
/* On the device's thread, between steps: the facts, with the latest tuning. */
const struct opencl_facts *retuning_catch_up(struct opencl *cl);
struct tunable_state opencl_tunable_state(const struct backend *backend, int number);
void opencl_tune(struct backend *backend, enum tuning_source source,
                 const struct tuning_changes *changes);

/* warm.c */
void warming_init(struct opencl *cl);
/* From any thread, after a change of tuning, and when the device closes. */
void warming_forget(struct opencl *cl);
enum status opencl_warm(struct backend *backend, struct warm_progress *progress, struct error *err);
void opencl_tend(struct backend *backend);

/* user_program.c */
enum status opencl_build(struct backend *backend, struct user_program *user, struct error *err);
enum status user_program_get(struct opencl *cl, const struct user_program *user,
                             struct compiled_program **program, struct error *err);

/* user_launch.c */
extern const struct launcher USER_LAUNCHER;
