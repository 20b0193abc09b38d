/* A device's thread. It gives clients time slices of about equal cost, hands finished jobs back,
 * and waits in the way that suits the device when it can do neither. */
#include <sched.h>
#include <sys/prctl.h>

#include "base/hash.h"
#include "device/runtime.h"

enum {
    TIME_SLICE_NS = INFLIGHT_BUDGET_NS / 8,
    /* Waking a thread costs more than a small kernel takes, so a GPU's thread keeps polling this
     * long after the last thing happened: with nothing in flight, and with something. */
    IDLE_SPIN_NS = 200000,
    BUSY_SPIN_NS = 2000000,
    /* After that it naps for a small share of the time waited so far, since a driver's callback
     * comes late (57 us on an H200), or never after a fault. */
    NAP_SHARE = 128,
    NAP_MAX_NS = 20000000,
    TIMER_SLACK_NS = 1000,
};

static void accept_jobs(struct device *device)
{
    for (struct mailbox_item *item = mailbox_collect(&device->submitted); item; item = item->next) {
        struct job *job = CONTAINER_OF(item, struct job, item);
        struct device_queue *device_queue = job_device_queue(job);
        if (job->client != device->last_client && !inflight_is_empty(&device->inflight))
            inflight_note_contention(&device->inflight);
        device->last_client = job->client;
        if (!device_queue->jobs)
            DL_APPEND(device->device_queues, device_queue);
        DL_APPEND(device_queue->jobs, job);
    }
}

/* The loop thread may free a job, and then its client, as soon as it is posted. */
static bool hand_back_finished(struct device *device)
{
    struct job *finished = device->inflight.finished;
    device->inflight.finished = NULL;
    bool needs_wake = false;
    for (struct job *job = finished, *next; job; job = next) {
        next = job->next;
        status_word_return(job);
        needs_wake |= mailbox_post(&device->finished, &job->item);
    }
    if (needs_wake && device->set->wake)
        device->set->wake(device->set->wake_context);
    return finished != NULL;
}

/* A time slice also ends when a job has finished, so that no slow command delays the news. */
static bool run_time_slice(struct device *device, struct device_queue *device_queue)
{
    bool moved = false;
    uint64_t cost_ns = 0;
    while (device_queue->jobs && cost_ns < TIME_SLICE_NS) {
        struct job *job = device_queue->jobs;
        if (job->next_command && !command_advance(job, &cost_ns))
            break;
        moved = true;
        if (job->next_command)
            continue;
        DL_DELETE(device_queue->jobs, job);
        inflight_finish_after(&device->inflight, device_queue->queue, device_queue->batch, job);
        if (!device_queue->jobs)
            inflight_hurry(&device->inflight, device_queue->queue);
        if (device->inflight.finished)
            break;
    }
    return moved;
}

/* A client that could not move keeps its place, so it is the first to get room. One that has had
 * its slice goes behind those that came meanwhile. */
static bool give_time_slices(struct device *device)
{
    bool moved = false;
    struct device_queue *last = device->device_queues ? device->device_queues->prev : NULL;
    for (struct device_queue *device_queue = device->device_queues, *next; device_queue;
         device_queue = next) {
        next = device_queue == last ? NULL : device_queue->next;
        if (run_time_slice(device, device_queue)) {
            moved = true;
            DL_DELETE(device->device_queues, device_queue);
            if (device_queue->jobs) {
                accept_jobs(device);
                DL_APPEND(device->device_queues, device_queue);
            }
            inflight_poll(&device->inflight);
        }
        moved |= hand_back_finished(device);
    }
    return moved;
}

static void sleep_until_due(struct device *device, uint64_t waited_ns)
{
    uint64_t time_ns = now_ns();
    uint64_t deadline_ns = pool_trim(&device->pool, time_ns);
    if (!inflight_is_empty(&device->inflight)) {
        inflight_watch(&device->inflight);
        bool is_gpu = device->backend->info.kind == DEVICE_GPU;
        uint64_t nap_ns = is_gpu ? MIN(waited_ns / NAP_SHARE, NAP_MAX_NS) : NAP_MAX_NS;
        deadline_ns = MIN(deadline_ns, time_ns + nap_ns);
    }
    doorbell_wait(&device->doorbell, deadline_ns);
}

/* Only a GPU's thread spins: on a CPU that would take a core from the kernels. */
static uint64_t spin_limit_ns(const struct device *device)
{
    if (device->backend->info.kind != DEVICE_GPU)
        return 0;
    return inflight_is_empty(&device->inflight) ? IDLE_SPIN_NS : BUSY_SPIN_NS;
}

/* Returns when the doorbell has rung or a batch has passed. */
static void wait_for_news(struct device *device)
{
    uint64_t start_ns = now_ns();
    pool_trim(&device->pool, start_ns);
    while (!doorbell_answer(&device->doorbell) && !inflight_poll(&device->inflight)) {
        uint64_t waited_ns = now_ns() - start_ns;
        if (waited_ns < spin_limit_ns(device))
            sched_yield();
        else
            sleep_until_due(device, waited_ns);
    }
}

static void tend_backend(struct device *device)
{
    struct backend *backend = device->backend;
    if (!backend->needs_tending || device->tended_wake == device->n_wakes)
        return;
    device->tended_wake = device->n_wakes;
    backend->ops->tend(backend);
}

void *device_thread(void *context)
{
    struct device *device = context;
    prctl(PR_SET_NAME, device->backend->info.name);
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    while (!device->closing) {
        tend_backend(device);
        accept_jobs(device);
        buffers_collect_released(device);
        if (!give_time_slices(device)) {
            inflight_pause(&device->inflight);
            wait_for_news(device);
        }
        hand_back_finished(device);
    }
    inflight_drain(&device->inflight);
    return NULL;
}
