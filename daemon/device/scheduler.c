/* A device's thread. It gives lanes turns of about equal cost, hands finished jobs back, and
 * waits in the way that suits the device when it can do neither. */
#include <sched.h>
#include <sys/prctl.h>

#include "base/hash.h"
#include "device/runtime.h"

enum {
    TURN_COST_NS = FLIGHT_BUDGET_NS / 8,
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
    for (struct letter *letter = mailbox_collect(&device->submitted); letter;
         letter = letter->next) {
        struct job *job = CONTAINER_OF(letter, struct job, letter);
        struct stream *stream = job_stream(job);
        if (!stream->jobs)
            DL_APPEND(device->streams, stream);
        DL_APPEND(stream->jobs, job);
    }
}

/* The loop thread may free a job, and then its lane, as soon as it is posted. */
static bool hand_back_finished(struct device *device)
{
    struct job *finished = device->flight.finished;
    device->flight.finished = NULL;
    bool needs_wake = false;
    for (struct job *job = finished, *next; job; job = next) {
        next = job->next;
        status_word_return(job);
        needs_wake |= mailbox_post(&device->finished, &job->letter);
    }
    if (needs_wake && device->set->wake)
        device->set->wake(device->set->wake_context);
    return finished != NULL;
}

/* A turn also ends when a job has finished, so that no slow command delays the news. */
static bool take_turn(struct device *device, struct stream *stream)
{
    bool moved = false;
    uint64_t cost_ns = 0;
    while (stream->jobs && cost_ns < TURN_COST_NS) {
        struct job *job = stream->jobs;
        if (job->next_command && !command_advance(job, &cost_ns))
            break;
        moved = true;
        if (job->next_command)
            continue;
        DL_DELETE(stream->jobs, job);
        flight_finish_after(&device->flight, stream->queue, stream->batch, job);
        if (!stream->jobs)
            flight_hurry(&device->flight, stream->queue);
        if (device->flight.finished)
            break;
    }
    return moved;
}

/* A lane that could not move keeps its place, so it is the first to get room. */
static bool give_turns(struct device *device)
{
    bool moved = false;
    struct stream *last = device->streams ? device->streams->prev : NULL;
    for (struct stream *stream = device->streams, *next; stream; stream = next) {
        next = stream == last ? NULL : stream->next;
        if (take_turn(device, stream)) {
            moved = true;
            DL_DELETE(device->streams, stream);
            if (stream->jobs)
                DL_APPEND(device->streams, stream);
            flight_poll(&device->flight);
        }
        moved |= hand_back_finished(device);
    }
    return moved;
}

static void sleep_until_due(struct device *device, uint64_t waited_ns)
{
    uint64_t time_ns = now_ns();
    uint64_t deadline_ns = pool_trim(&device->pool, time_ns);
    if (!flight_is_empty(&device->flight)) {
        flight_watch(&device->flight);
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
    return flight_is_empty(&device->flight) ? IDLE_SPIN_NS : BUSY_SPIN_NS;
}

/* Returns when the doorbell has rung or a batch has passed. */
static void wait_for_news(struct device *device)
{
    uint64_t start_ns = now_ns();
    pool_trim(&device->pool, start_ns);
    while (!doorbell_answer(&device->doorbell) && !flight_poll(&device->flight)) {
        uint64_t waited_ns = now_ns() - start_ns;
        if (waited_ns < spin_limit_ns(device))
            sched_yield();
        else
            sleep_until_due(device, waited_ns);
    }
}

void *device_thread(void *context)
{
    struct device *device = context;
    prctl(PR_SET_NAME, device->backend->info.name);
    prctl(PR_SET_TIMERSLACK, TIMER_SLACK_NS);
    while (!device->closing) {
        accept_jobs(device);
        buffers_collect_released(device);
        if (!give_turns(device)) {
            flight_pause(&device->flight);
            wait_for_news(device);
        }
        hand_back_finished(device);
    }
    flight_drain(&device->flight);
    return NULL;
}
