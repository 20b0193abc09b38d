/* Submitting a request's jobs, and waiting for them. */
#include "request/request_job.h"

#include <stdlib.h>

struct request_job {
    struct request_job *prev, *next;
    struct request *request;
    struct device *device;
    struct job *job;
    struct job_callback *callbacks;
};

static struct request_job *find_request_job(const struct request *request,
                                            const struct device *device)
{
    struct request_job *tracked = request->filling;
    while (tracked && tracked->device != device)
        tracked = tracked->next;
    return tracked;
}

struct job *request_fill_job(struct request *request, struct device *device)
{
    struct request_job *tracked = find_request_job(request, device);
    request->n_job_uses++;
    if (tracked)
        return tracked->job;
    tracked = malloc(sizeof(*tracked));
    struct job *job = tracked ? job_new(device, request->session->client) : NULL;
    if (!job) {
        free(tracked);
        (void)FAIL_MEMORY(request_error(request));
        return NULL;
    }
    *tracked = (struct request_job){.request = request, .device = device, .job = job};
    LL_PREPEND(request->filling, tracked);
    if (request->is_irrevocable)
        job_insist(job);
    return job;
}

void request_on_job_done(struct request *request, struct device *device,
                         struct job_callback *callback)
{
    struct request_job *tracked = find_request_job(request, device);
    LL_PREPEND(tracked->callbacks, callback);
}

static void request_job_done(void *context, const struct job_result *result)
{
    struct request_job *tracked = context;
    struct request *request = tracked->request;
    struct session *session = request->session;
    error_copy(request_error(request), &result->error);
    for (struct job_callback *callback = tracked->callbacks, *next; callback; callback = next) {
        next = callback->next;
        callback->done(callback, request, result);
    }
    DL_DELETE(request->submitted, tracked);
    free(tracked);
    request->n_submitted--;
    task_wake(&session->changed);
    session_advance(session);
}

void request_submit(struct request *request)
{
    while (request->filling) {
        struct request_job *tracked = request->filling;
        request->filling = tracked->next;
        DL_APPEND(request->submitted, tracked);
        request->n_submitted++;
        job_submit(tracked->job, request_job_done, tracked);
        if (request->is_aborted && !request->is_irrevocable)
            job_cancel(tracked->job);
    }
}

void request_outwait_jobs(struct request *request)
{
    request_submit(request);
    while (request->n_submitted > 0)
        task_wait(&request->session->changed);
}

void request_cancel_jobs(struct request *request)
{
    for (struct request_job *tracked = request->submitted; tracked; tracked = tracked->next)
        job_cancel(tracked->job);
}

bool request_awaits_compiler(const struct request *request)
{
    const struct request_job *tracked = request->submitted;
    while (tracked && !job_awaits_compiler(tracked->job))
        tracked = tracked->next;
    return tracked != NULL;
}

static void staging_done(struct job_callback *callback, struct request *request,
                         const struct job_result *result)
{
    (void)request;
    (void)result;
    struct job_staging *staging = CONTAINER_OF(callback, struct job_staging, callback);
    staging->in_flight = false;
    if (staging->abandoned)
        free(staging);
}

struct job_staging *staging_new(size_t size_bytes)
{
    struct job_staging *staging = malloc(sizeof(*staging) + size_bytes);
    if (staging)
        *staging = (struct job_staging){.callback.done = staging_done};
    return staging;
}

void staging_attach(struct job_staging *staging, struct request *request, struct device *device)
{
    staging->in_flight = true;
    request_on_job_done(request, device, &staging->callback);
}

void staging_release(void *staging)
{
    struct job_staging *self = staging;
    if (self->in_flight)
        self->abandoned = true;
    else
        free(self);
}
