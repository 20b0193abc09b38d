/* The work that a device has queued and not yet finished. For the device's thread.
 *
 * Commands are gathered into numbered batches, each closed by one fence, so a run of small
 * commands pays for a single driver event. The work in flight on a queue is bounded by its
 * estimated cost: enough to keep the device fed, and little enough that a newcomer's turn comes
 * soon. Estimates can be far off, so the compute queue also times its batches, and holds back
 * kernels that would make a backlog by that measure. */
#pragma once

#include "device/backend.h"

enum {
    INFLIGHT_BUDGET_NS = 2000000,
    /* Every command counts for at least this much, which bounds their number. */
    COST_MIN_NS = 8000,
    /* No command counts for more, so that the next is always queued behind a long one. */
    COST_MAX_NS = INFLIGHT_BUDGET_NS / 2,
    INFLIGHT_MAX_BATCHES = 256,
};

struct job;

struct command_batch {
    void *fence;
    uint64_t cost_ns;
    int n_sizable;     /* commands that cost more than the least, on the compute queue */
    uint64_t start_ns; /* when the first of those was queued */
    struct job *jobs;  /* those that finish when the fence passes */
    bool watched;
};

struct inflight_queue {
    /* Batches from `oldest` up to `open` are in flight, and `open` takes new commands. Numbers
     * start at 1, so 0 stands for work that finished long ago. */
    uint64_t oldest, open;
    uint64_t cost_ns;
    struct command_batch batches[INFLIGHT_MAX_BATCHES];
};

struct inflight {
    struct backend *backend;
    _Atomic bool is_lost; /* set after `lost`; the loop thread keeps reading it */
    struct inflight_queue queues[QUEUE_COUNT];
    struct job *finished; /* in order, for the scheduler to hand back */
    struct error lost;    /* why the device can do no more, if so */
    uint64_t n_launches;

    /* Of the compute queue's sizable commands. */
    int n_sizable;       /* in flight */
    uint64_t sizable_ns; /* what one has lately taken */
    uint64_t retired_ns; /* when the last batch with any passed */
    uint64_t contended_until_ns;

    /* For the loop thread to watch. */
    _Atomic uint64_t launch; /* changes whenever the compute queue moves on; 0 while it is idle */
};

void inflight_init(struct inflight *inflight, struct backend *backend);
void inflight_fini(struct inflight *inflight);

bool inflight_has_room(const struct inflight *inflight, enum queue queue);
/* Whether another sizable kernel would wait so long behind those in flight that a small request,
 * coming after it, would be held up by more than the one that is running. */
bool inflight_has_backlog(const struct inflight *inflight);
/* Says that a client's job has found another's in its way. Backlogs are then kept shorter for a
 * while, though that leaves the device idle between two long kernels. */
void inflight_note_contention(struct inflight *inflight);
bool inflight_is_empty(const struct inflight *inflight);
bool inflight_has_passed(const struct inflight *inflight, enum queue queue, uint64_t batch);

/* Around a call of the backend that may not return until a kernel has ended. */
void inflight_enter_launch(struct inflight *inflight);
void inflight_leave_launch(struct inflight *inflight);
/* Counts a command that has just been queued, and gives the number of its batch. */
uint64_t inflight_add(struct inflight *inflight, enum queue queue, uint64_t cost_ns);
/* Moves `job` to `finished` when `batch` has passed, which may be now. */
void inflight_finish_after(struct inflight *inflight, enum queue queue, uint64_t batch,
                           struct job *job);
/* Closes the open batches, which starts their commands. */
void inflight_flush(struct inflight *inflight);
/* The same, when there is nothing more to queue for now. Among many clients more is about to come,
 * so a batch may stay open until the one before it passes; call this again then. */
void inflight_pause(struct inflight *inflight);
/* Says that a client probably waits for the last command. Its batch is then kept short, so that the
 * first of many clients has its answer, and asks again, while the others are being served. */
void inflight_hurry(struct inflight *inflight, enum queue queue);
/* Retires the batches that have passed, and says whether there were any. */
bool inflight_poll(struct inflight *inflight);
/* Asks for a backend_wake when the oldest batch of either queue passes. */
void inflight_watch(struct inflight *inflight);
/* Blocks until nothing is in flight. */
void inflight_drain(struct inflight *inflight);
/* Records that the device is gone. What is in flight then fails at the next poll. */
void inflight_lose(struct inflight *inflight, const struct error *cause);
