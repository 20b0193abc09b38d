/* Jobs: lists of commands that a device carries out in order. Built and submitted on the loop
 * thread. */
#pragma once

#include "device/buffer.h"
#include "device/user_kernel.h"

/* One client's jobs. On each device a client's jobs take effect and finish in the order
 * submitted, and clients take turns. Nothing orders two clients or two devices: wait for `done`. */
struct client_queue;

/* NULL when out of host memory. */
struct client_queue *client_queue_new(struct device_set *set);
/* Makes the client's jobs that have not started, now or later, finish with E_CANCELLED. */
void client_queue_cancel(struct client_queue *client);
/* Every job must have finished. Accepts NULL. */
void client_queue_free(struct client_queue *client);

struct binding {
    struct buffer *buffer;
    int64_t offset; /* in elements of the slot's type */
};

struct step_timing {
    uint64_t start_ns; /* on now_ns's clock, as nearly as the device can tell */
    uint64_t duration_ns;
    int kernel_launches;
    enum tier tier;
};

struct job_result {
    struct error error;   /* commands after a failure were skipped */
    uint64_t status_word; /* CHECK_CLEAN unless an INSTR_CHECK failed */
};

struct job;

/* NULL when out of host memory. If adding a command runs out, the job finishes with E_MEMORY. */
struct job *job_new(struct device *device, struct client_queue *client);

/* Copies the `step->n_slots` bindings and `step->n_scalars` scalars. `step` must last until the
 * job is done, and so must `timing`, which is filled in unless it is NULL. */
void job_run(struct job *job, const struct step *step, const struct binding *bindings,
             const union scalar *scalars, struct step_timing *timing);

/* Only learns which tier would run the step now. Both must last until the job is done. */
void job_foresee(struct job *job, const struct step *step, enum tier *tier);

/* Transfers. The host memory must last until the job is done, and what a read puts there is in
 * place only then, even for a later write of the same client. `region` is the region that it lies
 * in, or NULL. Large transfers overlap with other clients' kernels. Writing 0 bytes still gives the
 * buffer its memory. */
void job_write(struct job *job, struct buffer *to, uint64_t offset_bytes, const void *from,
               size_t size_bytes, struct host_region *region);
void job_read(struct job *job, struct buffer *from, uint64_t offset_bytes, void *to,
              size_t size_bytes, struct host_region *region);
/* As job_write, but copies the bytes now. For small amounts. */
void job_write_copy(struct job *job, struct buffer *to, uint64_t offset_bytes, const void *from,
                    size_t size_bytes);

/* Builds `program` and fills in its kernels, or fails with E_COMPILE and the compiler's log. The
 * caller leaves the program alone until the job is done. */
void job_build(struct job *job, struct user_program *program);

/* For a job that puts back what another changed: it runs even if its client is cancelled. If it
 * fails, so does every later job that reads a buffer which it was to update. */
void job_insist(struct job *job);

/* Hands the job to its device. Later, device_set_poll calls `done` once and frees the job and
 * its result. */
void job_submit(struct job *job, void (*done)(void *context, const struct job_result *result),
                void *context);
/* These two are for a job that is submitted and not yet done. */
/* Its commands that are not yet queued are skipped, and it then finishes with E_CANCELLED. */
void job_cancel(struct job *job);
bool job_awaits_compiler(const struct job *job);
