/* What the files of this folder share behind device.h, buffer.h and job.h.
 *
 * A job goes from the loop thread to its device's `submitted` mailbox, waits in its client's
 * device_queue (scheduler.c), has its commands queued one by one (command.c), waits for the last of
 * them to pass (inflight.c), and goes back through the `finished` mailbox. */
#pragma once

#include <stdalign.h>

#include "base/quota.h"
#include "device/doorbell.h"
#include "device/job.h"
#include "device/mailbox.h"
#include "device/pool.h"
#include "device/workers.h"

enum {
    CACHE_LINE_BYTES = 64
};

/* The loop thread and the device's both poll this, so what one of them writes for every job shares
 * no cache line with the rest. */
struct device { // NOLINT(clang-analyzer-optin.performance.Padding)
    struct device_set *set;
    struct backend *backend;
    pthread_t thread;
    bool has_thread;
    _Atomic bool closing;
    _Atomic uint64_t n_wakes; /* calls of backend_wake */

    uint64_t seen_launch, seen_since_ns; /* the loop thread's, for device_launch_age_ms */

    alignas(CACHE_LINE_BYTES) struct doorbell doorbell;
    struct mailbox submitted;                          /* of jobs */
    struct mailbox released;                           /* of buffers */
    alignas(CACHE_LINE_BYTES) struct mailbox finished; /* of jobs */
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t n_buffers;
    alignas(CACHE_LINE_BYTES) _Atomic uint64_t kernel_launches;
    _Atomic uint64_t n_steps[TIER_COUNT];
    _Atomic uint64_t spilled_bytes, n_spills, n_unspills;

    /* The device thread's own. */
    struct device_queue *device_queues; /* those with jobs waiting, in the order of their turns */
    const struct client_queue *last_client; /* whose job came last; only compared */
    uint64_t tended_wake;                   /* n_wakes when the backend was last tended */
    struct status_word *spare_status_words;
    struct inflight inflight;
    struct memory_pool pool;
    struct device_buffer *residents; /* those with a block, least recently used first */
    uint64_t n_uses;                 /* the number of the command being queued */
    uint64_t returning_bytes;        /* of spilled buffers that this command uses */
};

struct device_set {
    void (*wake)(void *context);
    void *wake_context;
    struct workers pinners;
    struct quota spill_quota;
    int count;
    struct device *devices[MAX_DEVICES];
    struct rejected_devices rejected;
};

/* Calls them gpu0, gpu1, cpu0 and so on, in this order. One that has a name keeps it. */
void backends_name(struct backend **backends, int count);
/* Takes the backends, also when it fails. */
enum status device_set_new(const struct device_options *options, struct backend **backends,
                           int count, struct device_set **set, struct error *err);
/* The body of a device's thread. */
void *device_thread(void *context);

/* One client on one device. The device thread's own. */
struct device_queue {
    struct job *jobs;          /* with commands still to queue */
    enum queue queue;          /* that its last command went to */
    uint64_t batch;            /* that holds its last command */
    uint64_t sizable_batch;    /* that holds its last kernel of more than the least cost */
    uint64_t starved_since_ns; /* 0 unless it is waiting for memory */
    struct device_queue *prev, *next;
};

struct client_queue {
    struct device_set *set;
    _Atomic bool cancelled;
    struct device_queue device_queues[]; /* by device index */
};

struct device_buffer {
    struct buffer buffer;
    /* One for all of the loop thread's references, and one for each command not yet queued. */
    _Atomic int holds;
    struct mailbox_item item;

    /* The device thread's own while anything holds the buffer. */
    struct pool_block *block;
    char *spilled; /* its contents, while it has no block */
    uint64_t last_use;
    struct device_buffer *prev, *next; /* among the residents */
    bool written;
    struct error failure; /* of its first write */
};

struct device_buffer *buffer_hold(struct buffer *buffer);
/* These three are for the device's thread. */
bool buffer_hold_if_alive(struct device_buffer *buffer);
void buffer_drop(struct device_buffer *buffer);
void buffers_collect_released(struct device *device);

struct host_region *host_region_ref(struct host_region *region);
/* On the device's thread. False while the region is being pinned; a backend_wake follows. */
bool host_region_is_ready(struct host_region *region, struct device *device);

enum command_kind {
    COMMAND_RUN,
    COMMAND_FORESEE,
    COMMAND_WRITE,
    COMMAND_READ,
    COMMAND_READ_STATUS,
    COMMAND_BUILD,
};

struct command_operand {
    struct device_buffer *buffer;
    int64_t offset; /* in elements for a step, and in bytes for a transfer */
    enum slot_use use;
    bool is_windowed; /* see window.h */
};

struct job_command {
    enum command_kind kind;
    struct job_command *prev, *next;
    union {
        struct {
            const struct step *step;
            struct bound_slot *slots;
            const union scalar *scalars;
            struct step_timing *timing;
            enum tier *tier; /* for COMMAND_FORESEE */
        } run;
        struct {
            char *host;
            size_t size_bytes, queued_bytes;
            struct host_region *region;
        } transfer;
        struct user_program *program;
    };
    int n_operands;
    struct command_operand operands[];
};

/* Device memory for one job's status word. */
struct status_word {
    void *memory;
    bool is_clean; /* known to hold CHECK_CLEAN */
    struct status_word *next;
};

struct job {
    struct device *device;
    struct client_queue *client;
    struct job_command *commands;
    struct job_command *next_command; /* to queue */
    bool has_checks, started, insists;
    _Atomic bool cancelled, awaits_compiler;
    struct status_word *status_word;
    struct job_result result;
    void (*done)(void *context, const struct job_result *result);
    void *context;
    struct mailbox_item item;
    uint64_t awaited_wake;        /* the device's n_wakes at which a compile may have ended */
    struct job_command *foreseen; /* the last whose programs were asked for ahead of its turn */
    int n_ahead;                  /* how far that is past `next_command` */
    struct job *prev, *next;
};

/* On the loop thread: calls `done` and frees the job. */
void job_complete(struct job *job);

static inline struct device_queue *job_device_queue(const struct job *job)
{
    return &job->client->device_queues[job->device->backend->info.index];
}

/* Queues the job's next command, or a piece of it, and adds its estimated cost to `cost_ns`. After
 * a failure, which goes in the job's result, it skips the command. False if the job must wait. */
bool command_advance(struct job *job, uint64_t *cost_ns);

/* For a job that waits for the compiler: asks for the programs of its next step that has not been
 * asked for. False if there is none within reach. */
bool look_ahead(struct job *job);
/* Carries out a COMMAND_FORESEE. */
void foresee_tier(struct device *device, const struct job_command *command);

/* E_UNSUPPORTED, with a way out, if the step needs a feature that the device lacks. */
enum status device_check_step(const struct device *device, const struct step *step,
                              struct error *err);

/* Gives the job a status word that holds CHECK_CLEAN, unless it has one. */
enum status status_word_take(struct job *job);
/* Takes back that of a finished job, if any. */
void status_word_return(struct job *job);
void status_words_free(struct device *device);

/* E_INVALID unless each define is a name, perhaps with a value that stays on its line. */
enum status user_program_check(const struct user_program *program, struct error *err);
