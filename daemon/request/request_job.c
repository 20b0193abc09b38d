/* Submitting a request's jobs, and waiting for them. */
#include "request/request_job.h"

#include <stdlib.h>

struct flight {
    struct flight *next;
    struct request *request;
    struct device *device;
    struct job *job;
    struct landing *landings;
};

static struct flight *find_flight(const struct request *request, const struct device *device)
{
    struct flight *flight = request->filling;
    while (flight && flight->device != device)
        flight = flight->next;
    return flight;
}

struct job *request_job(struct request *request, struct device *device)
{
    struct flight *flight = find_flight(request, device);
    if (flight)
        return flight->job;
    flight = malloc(sizeof(*flight));
    struct job *job = flight ? job_new(device, request->session->lane) : NULL;
    if (!job) {
        free(flight);
        (void)FAIL_MEMORY(request_error(request));
        return NULL;
    }
    *flight = (struct flight){.request = request, .device = device, .job = job};
    LL_PREPEND(request->filling, flight);
    return job;
}

void request_on_landing(struct request *request, struct device *device, struct landing *landing)
{
    struct flight *flight = find_flight(request, device);
    LL_PREPEND(flight->landings, landing);
}

static void flight_done(void *context, const struct job_result *result)
{
    struct flight *flight = context;
    struct request *request = flight->request;
    struct session *session = request->session;
    error_copy(request_error(request), &result->error);
    for (struct landing *landing = flight->landings, *next; landing; landing = next) {
        next = landing->next;
        landing->landed(landing, request, result);
    }
    free(flight);
    request->n_submitted--;
    task_wake(&session->changed);
    session_advance(session);
}

void request_submit(struct request *request)
{
    while (request->filling) {
        struct flight *flight = request->filling;
        request->filling = flight->next;
        request->n_submitted++;
        job_submit(flight->job, flight_done, flight);
    }
}

static void staging_landed(struct landing *landing, struct request *request,
                           const struct job_result *result)
{
    (void)request;
    (void)result;
    struct staging *staging = CONTAINER_OF(landing, struct staging, landing);
    staging->in_flight = false;
    if (staging->abandoned)
        free(staging);
}

struct staging *staging_new(size_t size_bytes)
{
    struct staging *staging = malloc(sizeof(*staging) + size_bytes);
    if (staging)
        *staging = (struct staging){.landing.landed = staging_landed};
    return staging;
}

void staging_attach(struct staging *staging, struct request *request, struct device *device)
{
    staging->in_flight = true;
    request_on_landing(request, device, &staging->landing);
}

void staging_release(void *staging)
{
    struct staging *self = staging;
    if (self->in_flight)
        self->abandoned = true;
    else
        free(self);
}
