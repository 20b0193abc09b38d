#include "device/inflight.h"

#include <unistd.h>

#include "base/hash.h"
#include "device/runtime.h"

enum {
    /* A batch is closed at this cost even while commands keep coming, so that room opens up
     * before the device runs dry. */
    BATCH_COST_NS = FLIGHT_BUDGET_NS / 8,
    HURRIED_BATCH_COST_NS = 16 * COST_MIN_NS,
    DRAIN_NAP_US = 50,
};

static struct batch *batch_at(struct flight_queue *queue, uint64_t number)
{
    return &queue->batches[number % FLIGHT_MAX_BATCHES];
}

void flight_init(struct flight *flight, struct backend *backend)
{
    flight->backend = backend;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        flight->queues[queue].oldest = flight->queues[queue].open = 1;
}

void flight_fini(struct flight *flight)
{
    error_clear(&flight->lost);
}

bool flight_has_room(const struct flight *flight, enum queue queue)
{
    _Static_assert(FLIGHT_BUDGET_NS / COST_MIN_NS + 2 < FLIGHT_MAX_BATCHES, "batches fit the ring");
    return flight->queues[queue].cost_ns < FLIGHT_BUDGET_NS;
}

bool flight_is_empty(const struct flight *flight)
{
    return flight->queues[QUEUE_COMPUTE].cost_ns == 0 && flight->queues[QUEUE_COPY].cost_ns == 0;
}

bool flight_has_passed(const struct flight *flight, enum queue queue, uint64_t batch)
{
    return batch < flight->queues[queue].oldest;
}

void flight_lose(struct flight *flight, const struct error *cause)
{
    if (flight->lost.status != OK)
        return;
    error_set(&flight->lost, E_DEVICE_LOST, "%s was lost: %s", flight->backend->info.name,
              error_message(cause));
    flight->is_lost = true;
}

static void note_progress(struct flight *flight, bool is_busy)
{
    atomic_store_explicit(&flight->launch, is_busy ? ++flight->n_launches : 0,
                          memory_order_relaxed);
}

void flight_enter_launch(struct flight *flight)
{
    if (!flight->launch)
        note_progress(flight, true);
}

void flight_leave_launch(struct flight *flight)
{
    if (flight->queues[QUEUE_COMPUTE].cost_ns == 0)
        note_progress(flight, false);
}

static void close_batch(struct flight *flight, enum queue queue)
{
    struct batch *batch = batch_at(&flight->queues[queue], flight->queues[queue].open);
    if (batch->cost_ns == 0)
        return;
    flight->queues[queue].open++;
    struct error err = {0};
    if (flight->backend->ops->fence_new(flight->backend, queue, &batch->fence, &err) != OK)
        flight_lose(flight, &err);
    error_clear(&err);
}

uint64_t flight_add(struct flight *flight, enum queue queue, uint64_t cost_ns)
{
    if (!flight->backend->ops->fence_new)
        return 0;
    uint64_t number = flight->queues[queue].open;
    struct batch *batch = batch_at(&flight->queues[queue], number);
    if (queue == QUEUE_COMPUTE)
        flight_enter_launch(flight);
    batch->cost_ns += cost_ns;
    flight->queues[queue].cost_ns += cost_ns;
    if (batch->cost_ns >= BATCH_COST_NS)
        flight_flush(flight);
    return number;
}

void flight_finish_after(struct flight *flight, enum queue queue, uint64_t batch, struct job *job)
{
    if (flight_has_passed(flight, queue, batch))
        DL_APPEND(flight->finished, job);
    else
        DL_APPEND(batch_at(&flight->queues[queue], batch)->jobs, job);
}

void flight_flush(struct flight *flight)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        close_batch(flight, queue);
}

/* Whether the device is at small jobs of several lanes. */
static bool is_crowded(struct flight_queue *queue)
{
    const struct job *first = batch_at(queue, queue->open - 1)->jobs;
    return first && first->lane != first->prev->lane && queue->cost_ns < BATCH_COST_NS;
}

void flight_pause(struct flight *flight)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        if (!is_crowded(&flight->queues[queue]))
            close_batch(flight, queue);
}

void flight_hurry(struct flight *flight, enum queue queue)
{
    struct flight_queue *hurried = &flight->queues[queue];
    if (batch_at(hurried, hurried->open)->cost_ns >= HURRIED_BATCH_COST_NS)
        close_batch(flight, queue);
}

/* A command that fails after it was queued leaves no way to tell what it wrote, and on real
 * drivers a broken context too, so it loses the device. */
static bool batch_is_over(struct flight *flight, const struct batch *batch)
{
    if (flight->lost.status != OK)
        return true;
    struct error err = {0};
    enum status status = flight->backend->ops->fence_poll(flight->backend, batch->fence, &err);
    if (status != OK && status != NOT_YET)
        flight_lose(flight, &err);
    error_clear(&err);
    return status != NOT_YET;
}

static void retire_oldest(struct flight *flight, struct flight_queue *queue)
{
    struct batch *batch = batch_at(queue, queue->oldest++);
    if (batch->fence)
        flight->backend->ops->fence_free(flight->backend, batch->fence);
    for (struct job *job = batch->jobs; job; job = job->next)
        error_copy(&job->result.error, &flight->lost);
    DL_CONCAT(flight->finished, batch->jobs);
    queue->cost_ns -= batch->cost_ns;
    *batch = (struct batch){0};
    if (queue == &flight->queues[QUEUE_COMPUTE])
        note_progress(flight, queue->cost_ns > 0);
}

bool flight_poll(struct flight *flight)
{
    bool retired = false;
    for (struct flight_queue *queue = flight->queues; queue < flight->queues + QUEUE_COUNT; queue++)
        while (queue->oldest < queue->open &&
               batch_is_over(flight, batch_at(queue, queue->oldest))) {
            retire_oldest(flight, queue);
            retired = true;
        }
    return retired;
}

void flight_watch(struct flight *flight)
{
    for (int index = 0; index < QUEUE_COUNT; index++) {
        struct flight_queue *queue = &flight->queues[index];
        struct batch *batch = batch_at(queue, queue->oldest);
        if (batch->fence && !batch->watched) {
            batch->watched = true;
            flight->backend->ops->fence_watch(flight->backend, batch->fence);
        }
    }
}

void flight_drain(struct flight *flight)
{
    flight_flush(flight);
    while (!flight_is_empty(flight))
        if (!flight_poll(flight))
            usleep(DRAIN_NAP_US);
}
