#include "job.h"

#include <stdlib.h>

#include "handles.h"
#include "value.h"

gpuc_job *job_new(gpuc_connection *conn)
{
    gpuc_job *job = calloc(1, sizeof(*job));
    if (!job)
        return NULL;
    job->conn = conn;
    TAILQ_INSERT_TAIL(&conn->jobs, job, link);
    if (!conn->awaited)
        conn->awaited = job;
    return job;
}

static void job_destroy(gpuc_job *job)
{
    gpuc__reply__free_unpacked(job->reply, NULL);
    free(job->results);
    free(job->taken);
    free(job->steps);
    free(job);
}

void job_destroy_all(gpuc_connection *conn)
{
    for (gpuc_job *job = TAILQ_FIRST(&conn->jobs), *next; job; job = next) {
        next = TAILQ_NEXT(job, link);
        job_destroy(job);
    }
}

/* Gives the bytes released. A result whose release cannot be queued lasts until disconnection. */
static uint64_t job_retire(gpuc_job *job)
{
    uint64_t released_bytes = 0;
    for (size_t i = 0; job->first_result && i < job->reply->n_values; i++)
        if (!(job->taken && job->taken[i]) &&
            handles_queue_release(job->conn, job->first_result + i))
            released_bytes += job->reply->values[i]->size_bytes;
    TAILQ_REMOVE(&job->conn->jobs, job, link);
    job_destroy(job);
    return released_bytes;
}

uint64_t job_drop(gpuc_job *job)
{
    if (job->reply)
        return job_retire(job);
    job->abandoned = true;
    return 0;
}

static gpuc_step *list_steps(const Gpuc__Reply *reply)
{
    gpuc_step *steps = calloc(reply->n_steps + 1, sizeof(*steps));
    for (size_t i = 0; steps && i < reply->n_steps; i++) {
        const Gpuc__Step *step = reply->steps[i];
        steps[i] =
            (gpuc_step){step->description, step->device,          step->start_ns, step->duration_ns,
                        step->bytes,       step->kernel_launches, step->tier};
    }
    return steps;
}

void job_take_reply(gpuc_job *job, Gpuc__Reply *reply)
{
    job->reply = reply;
    if (job->abandoned) {
        job_retire(job);
    } else if (job->first_result) {
        job->results = value_list_new(reply->values, reply->n_values);
        job->taken = calloc(reply->n_values + 1, sizeof(bool));
        job->steps = list_steps(reply);
    }
}

gpuc_status job_status(const gpuc_job *job, gpuc_error *err)
{
    gpuc_status status = (gpuc_status)job->reply->status;
    if (status != GPUC_OK)
        return FAIL(err, status, "%s", job->reply->message);
    if (job->first_result && !(job->results && job->taken && job->steps))
        return FAIL_MEMORY(err);
    return GPUC_OK;
}
