#include "device/inflight.h"

#include <unistd.h>

#include "base/hash.h"
#include "device/runtime.h"

enum {
    /* A batch is closed at this cost even while commands keep coming, so that room opens up
     * before the device runs dry. */
    BATCH_COST_NS = INFLIGHT_BUDGET_NS / 8,
    HURRIED_BATCH_COST_NS = 16 * COST_MIN_NS,
    DRAIN_NAP_US = 50,
    /* The measured work that may wait behind the running kernel. A kernel that takes longer is
     * followed by a gap of some microseconds, which is why one client alone is allowed more. */
    CONTENDED_BACKLOG_NS = 750000,
    LONE_BACKLOG_NS = 4000000,
    CONTENTION_SECONDS = 10,
};

static struct command_batch *batch_at(struct inflight_queue *queue, uint64_t number)
{
    return &queue->batches[number % INFLIGHT_MAX_BATCHES];
}

void inflight_init(struct inflight *inflight, struct backend *backend)
{
    inflight->backend = backend;
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        inflight->queues[queue].oldest = inflight->queues[queue].open = 1;
}

void inflight_fini(struct inflight *inflight)
{
    error_clear(&inflight->lost);
}

bool inflight_has_room(const struct inflight *inflight, enum queue queue)
{
    _Static_assert(INFLIGHT_BUDGET_NS / COST_MIN_NS + 2 < INFLIGHT_MAX_BATCHES,
                   "batches fit the ring");
    return inflight->queues[queue].cost_ns < INFLIGHT_BUDGET_NS;
}

bool inflight_has_backlog(const struct inflight *inflight)
{
    uint64_t backlog_ns = (uint64_t)inflight->n_sizable * inflight->sizable_ns;
    return backlog_ns >= CONTENDED_BACKLOG_NS &&
           (backlog_ns >= LONE_BACKLOG_NS || now_ns() < inflight->contended_until_ns);
}

void inflight_note_contention(struct inflight *inflight)
{
    inflight->contended_until_ns = now_ns() + CONTENTION_SECONDS * UINT64_C(1000000000);
}

bool inflight_is_empty(const struct inflight *inflight)
{
    return inflight->queues[QUEUE_COMPUTE].cost_ns == 0 &&
           inflight->queues[QUEUE_COPY].cost_ns == 0;
}

bool inflight_has_passed(const struct inflight *inflight, enum queue queue, uint64_t batch)
{
    return batch < inflight->queues[queue].oldest;
}

void inflight_lose(struct inflight *inflight, const struct error *cause)
{
    if (inflight->lost.status != OK)
        return;
    error_set(&inflight->lost, E_DEVICE_LOST, "%s was lost: %s", inflight->backend->info.name,
              error_message(cause));
    inflight->is_lost = true;
}

static void note_progress(struct inflight *inflight, bool is_busy)
{
    atomic_store_explicit(&inflight->launch, is_busy ? ++inflight->n_launches : 0,
                          memory_order_relaxed);
}

void inflight_enter_launch(struct inflight *inflight)
{
    if (!inflight->launch)
        note_progress(inflight, true);
}

void inflight_leave_launch(struct inflight *inflight)
{
    if (inflight->queues[QUEUE_COMPUTE].cost_ns == 0)
        note_progress(inflight, false);
}

static void close_batch(struct inflight *inflight, enum queue queue)
{
    struct command_batch *batch = batch_at(&inflight->queues[queue], inflight->queues[queue].open);
    if (batch->cost_ns == 0)
        return;
    inflight->queues[queue].open++;
    struct error err = {0};
    if (inflight->backend->ops->fence_new(inflight->backend, queue, &batch->fence, &err) != OK)
        inflight_lose(inflight, &err);
    error_clear(&err);
}

uint64_t inflight_add(struct inflight *inflight, enum queue queue, uint64_t cost_ns)
{
    if (!inflight->backend->ops->fence_new)
        return 0;
    uint64_t number = inflight->queues[queue].open;
    struct command_batch *batch = batch_at(&inflight->queues[queue], number);
    if (queue == QUEUE_COMPUTE)
        inflight_enter_launch(inflight);
    if (queue == QUEUE_COMPUTE && cost_ns > COST_MIN_NS) {
        inflight->n_sizable++;
        if (batch->n_sizable++ == 0)
            batch->start_ns = now_ns();
    }
    batch->cost_ns += cost_ns;
    inflight->queues[queue].cost_ns += cost_ns;
    if (batch->cost_ns >= BATCH_COST_NS)
        inflight_flush(inflight);
    return number;
}

void inflight_finish_after(struct inflight *inflight, enum queue queue, uint64_t batch,
                           struct job *job)
{
    if (inflight_has_passed(inflight, queue, batch))
        DL_APPEND(inflight->finished, job);
    else
        DL_APPEND(batch_at(&inflight->queues[queue], batch)->jobs, job);
}

void inflight_flush(struct inflight *inflight)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        close_batch(inflight, queue);
}

/* Whether the device is at small jobs of several clients. */
static bool is_crowded(struct inflight_queue *queue)
{
    const struct job *first = batch_at(queue, queue->open - 1)->jobs;
    return first && first->client != first->prev->client && queue->cost_ns < BATCH_COST_NS;
}

void inflight_pause(struct inflight *inflight)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        if (!is_crowded(&inflight->queues[queue]))
            close_batch(inflight, queue);
}

void inflight_hurry(struct inflight *inflight, enum queue queue)
{
    struct inflight_queue *hurried = &inflight->queues[queue];
    if (batch_at(hurried, hurried->open)->cost_ns >= HURRIED_BATCH_COST_NS)
        close_batch(inflight, queue);
}

/* A command that fails after it was queued leaves no way to tell what it wrote, and on real
 * drivers a broken context too, so it loses the device. */
static bool batch_is_over(struct inflight *inflight, const struct command_batch *batch)
{
    if (inflight->lost.status != OK)
        return true;
    struct error err = {0};
    enum status status = inflight->backend->ops->fence_poll(inflight->backend, batch->fence, &err);
    if (status != OK && status != NOT_YET)
        inflight_lose(inflight, &err);
    error_clear(&err);
    return status != NOT_YET;
}

/* A slow kernel is remembered for several quick ones, since a loop has some of each. */
static void time_batch(struct inflight *inflight, const struct command_batch *batch)
{
    uint64_t time_ns = now_ns();
    uint64_t each_ns =
        (time_ns - MAX(batch->start_ns, inflight->retired_ns)) / (uint64_t)batch->n_sizable;
    inflight->sizable_ns =
        MAX(MIN(each_ns, 2 * (uint64_t)LONE_BACKLOG_NS), inflight->sizable_ns / 4 * 3);
    inflight->retired_ns = time_ns;
    inflight->n_sizable -= batch->n_sizable;
}

static void retire_oldest(struct inflight *inflight, struct inflight_queue *queue)
{
    struct command_batch *batch = batch_at(queue, queue->oldest++);
    if (batch->fence)
        inflight->backend->ops->fence_free(inflight->backend, batch->fence);
    for (struct job *job = batch->jobs; job; job = job->next)
        error_copy(&job->result.error, &inflight->lost);
    DL_CONCAT(inflight->finished, batch->jobs);
    if (batch->n_sizable > 0)
        time_batch(inflight, batch);
    queue->cost_ns -= batch->cost_ns;
    *batch = (struct command_batch){0};
    if (queue == &inflight->queues[QUEUE_COMPUTE])
        note_progress(inflight, queue->cost_ns > 0);
}

bool inflight_poll(struct inflight *inflight)
{
    bool retired = false;
    for (struct inflight_queue *queue = inflight->queues; queue < inflight->queues + QUEUE_COUNT;
         queue++)
        while (queue->oldest < queue->open &&
               batch_is_over(inflight, batch_at(queue, queue->oldest))) {
            retire_oldest(inflight, queue);
            retired = true;
        }
    return retired;
}

void inflight_watch(struct inflight *inflight)
{
    for (int index = 0; index < QUEUE_COUNT; index++) {
        struct inflight_queue *queue = &inflight->queues[index];
        struct command_batch *batch = batch_at(queue, queue->oldest);
        if (batch->fence && !batch->watched) {
            batch->watched = true;
            inflight->backend->ops->fence_watch(inflight->backend, batch->fence);
        }
    }
}

void inflight_drain(struct inflight *inflight)
{
    inflight_flush(inflight);
    while (!inflight_is_empty(inflight))
        if (!inflight_poll(inflight))
            usleep(DRAIN_NAP_US);
}
