/* The work that a device has queued and not yet finished. For the device's thread.
 *
 * Commands are gathered into numbered batches, each closed by one fence, so a run of small
 * commands pays for a single driver event. The work in flight on a queue is bounded by its
 * estimated cost: enough to keep the device fed, and little enough that a newcomer's turn comes
 * soon. */
#pragma once

#include "device/backend.h"

enum {
    FLIGHT_BUDGET_NS = 2000000,
    /* Every command counts for at least this much, which bounds their number, */
    COST_MIN_NS = 8000,
    /* and for at most this much, so that the next is always queued behind a long one. */
    COST_MAX_NS = FLIGHT_BUDGET_NS / 2,
    FLIGHT_MAX_BATCHES = 256,
};

struct job;

struct batch {
    void *fence;
    uint64_t cost_ns;
    struct job *jobs; /* that finish when the fence passes */
    bool watched;
};

struct flight_queue {
    /* Batches from `oldest` up to `open` are in flight, and `open` takes new commands. Numbers
     * start at 1, so 0 stands for work that finished long ago. */
    uint64_t oldest, open;
    uint64_t cost_ns;
    struct batch batches[FLIGHT_MAX_BATCHES];
};

struct flight {
    struct backend *backend;
    _Atomic bool is_lost; /* set after `lost`; the loop thread keeps reading it */
    struct flight_queue queues[QUEUE_COUNT];
    struct job *finished; /* in order, for the scheduler to hand back */
    struct error lost;    /* why the device can do no more, if so */
    uint64_t n_launches;

    /* For the loop thread to watch. */
    _Atomic uint64_t launch; /* changes whenever the compute queue moves on; 0 while it is idle */
};

void flight_init(struct flight *flight, struct backend *backend);
void flight_fini(struct flight *flight);

bool flight_has_room(const struct flight *flight, enum queue queue);
bool flight_is_empty(const struct flight *flight);
bool flight_has_passed(const struct flight *flight, enum queue queue, uint64_t batch);

/* Around a call of the backend that may not return until a kernel has ended. */
void flight_enter_launch(struct flight *flight);
void flight_leave_launch(struct flight *flight);
/* Counts a command that has just been queued, and gives the number of its batch. */
uint64_t flight_add(struct flight *flight, enum queue queue, uint64_t cost_ns);
/* Moves `job` to `finished` when `batch` has passed, which may be now. */
void flight_finish_after(struct flight *flight, enum queue queue, uint64_t batch, struct job *job);
/* Closes the open batches, which starts their commands. */
void flight_flush(struct flight *flight);
/* The same, when there is nothing more to queue for now. Among many clients more is about to come,
 * so a batch may stay open until the one before it passes; call this again then. */
void flight_pause(struct flight *flight);
/* Says that a client probably waits for the last command. Its batch is then kept short, so that the
 * first of many clients has its answer, and asks again, while the others are being served. */
void flight_hurry(struct flight *flight, enum queue queue);
/* Retires the batches that have passed, and says whether there were any. */
bool flight_poll(struct flight *flight);
/* Asks for a backend_wake when the oldest batch of either queue passes. */
void flight_watch(struct flight *flight);
/* Blocks until nothing is in flight. */
void flight_drain(struct flight *flight);
/* Records that the device is gone. What is in flight then fails at the next poll. */
void flight_lose(struct flight *flight, const struct error *cause);
