/* Fences: one event for each batch of commands. The device's thread polls it and never waits on
 * it, because NVIDIA's driver spins a whole core while it waits. */
#include <stdlib.h>
#include <unistd.h>

#include "device/opencl/opencl.h"

enum {
    /* An event may never end after a fault, so from this age on its queue is asked too. */
    OVERDUE_NS = 100000000,
    CALLBACK_WAIT_MS = 1000,
};

struct fence {
    cl_event event;
    enum queue queue;
    uint64_t staging_end;
    uint64_t created_ns;
};

cl_command_queue opencl_next_on(struct opencl *cl, enum queue queue)
{
    release_event(cl->last_events[queue]);
    cl->last_events[queue] = NULL;
    return cl->queues[queue];
}

enum status opencl_fence_new(struct backend *backend, enum queue queue, void **fence,
                             struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    if (queue == QUEUE_COMPUTE)
        small_reads_queue(cl, true);
    struct fence *fresh = malloc(sizeof *fresh);
    if (!fresh) {
        /* The jobs are about to fail, and their host memory must be out of use by then. */
        clFinish(cl->queues[queue]);
        return FAIL_MEMORY(err);
    }
    *fresh = (struct fence){cl->last_events[queue], queue, cl->staging.head, now_ns()};
    cl->last_events[queue] = NULL;
    *fence = fresh;
    TRY(opencl_check(cl, cl->small_reads.failure, "start a download", err));
    if (!fresh->event) {
        cl_int code = clEnqueueMarkerWithWaitList(cl->queues[queue], 0, NULL, &fresh->event);
        object_counted(fresh->event);
        TRY(opencl_check(cl, code, "queue a marker", err));
    }
    return opencl_check(cl, clFlush(cl->queues[queue]), "start its work", err);
}

enum status opencl_fence_poll(struct backend *backend, void *fence, struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    const struct fence *polled = fence;
    cl_int state;
    cl_int code = clGetEventInfo(polled->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state,
                                 &state, NULL);
    if (code == CL_SUCCESS && state > CL_COMPLETE) {
        if (now_ns() - polled->created_ns > OVERDUE_NS)
            TRY(opencl_check(cl, clFlush(cl->queues[polled->queue]), "finish its work", err));
        return NOT_YET;
    }
    /* Only a wait makes the commands' effects visible. */
    if (code == CL_SUCCESS)
        code = state == CL_COMPLETE ? clWaitForEvents(1, &polled->event) : state;
    TRY(opencl_check(cl, code, "finish its work", err));
    if (polled->queue == QUEUE_COMPUTE)
        staging_retire(&cl->staging, polled->staging_end);
    return OK;
}

static void CL_CALLBACK on_passed(cl_event event, cl_int state, void *context)
{
    (void)event;
    (void)state;
    struct opencl *cl = context;
    backend_wake(&cl->backend);
    cl->n_callbacks--;
}

void opencl_fence_watch(struct backend *backend, void *fence)
{
    struct opencl *cl = opencl_of(backend);
    const struct fence *watched = fence;
    cl->n_callbacks++;
    if (clSetEventCallback(watched->event, CL_COMPLETE, on_passed, cl) != CL_SUCCESS)
        cl->n_callbacks--;
}

void opencl_fence_free(struct backend *backend, void *fence)
{
    (void)backend;
    release_event(((struct fence *)fence)->event);
    free(fence);
}

void fences_fini(struct opencl *cl)
{
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        release_event(cl->last_events[queue]);
    for (int waited_ms = 0; cl->n_callbacks > 0 && waited_ms < CALLBACK_WAIT_MS; waited_ms++)
        usleep(1000);
}
