#include "job.h"

#include <stdlib.h>

#include "download.h"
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

/* Gives the size of what it released. Without memory, a result stays until the connection ends. */
static uint64_t job_retire(gpuc_job *job)
{
    uint64_t released_bytes = 0;
    for (size_t i = 0; job->first_result && i < job->reply->n_values; i++)
        if (!(job->taken && job->taken[i]) && connection_release(job->conn, job->first_result + i))
            released_bytes += job->reply->values[i]->size_bytes;
    TAILQ_REMOVE(&job->conn->jobs, job, link);
    job_destroy(job);
    return released_bytes;
}

void gpuc_job_free(gpuc_job *job)
{
    if (!job)
        return;
    gpuc_connection *conn = job->conn;
    if (!job->reply)
        job->abandoned = true;
    else if (job_retire(job) > MAX_INLINE_BYTES)
        gpuc_flush(conn, NULL); /* worth a system call to get the memory back now */
}

static gpuc_step *list_steps(const Gpuc__Reply *reply)
{
    gpuc_step *steps = calloc(reply->n_steps + 1, sizeof(*steps));
    for (size_t i = 0; steps && i < reply->n_steps; i++) {
        const Gpuc__Step *step = reply->steps[i];
        steps[i] = (gpuc_step){step->description, step->device, step->start_ns,
                               step->duration_ns, step->bytes,  step->kernel_launches};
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

gpuc_status gpuc_job_wait(gpuc_job *job, int timeout_ms, gpuc_error *err)
{
    REQUIRE(err, job);
    TRY(connection_await(job, timeout_ms, err));
    return job_status(job, err);
}

bool gpuc_job_done(const gpuc_job *job)
{
    return job && (job->reply || job->conn->failure.status != GPUC_OK);
}

static bool ended_well(const gpuc_job *job)
{
    return job && job->reply && job_status(job, NULL) == GPUC_OK;
}

size_t gpuc_job_count(const gpuc_job *job)
{
    return ended_well(job) ? job->reply->n_values : 0;
}

const gpuc_value *gpuc_job_describe(const gpuc_job *job, size_t index)
{
    return index < gpuc_job_count(job) ? &job->results[index] : NULL;
}

gpuc_status gpuc_job_download(gpuc_job *job, size_t index, const gpuc_transfer_options *options,
                              gpuc_value **value, gpuc_error *err)
{
    REQUIRE(err, value);
    *value = NULL;
    REQUIRE(err, job);
    TRY(connection_finish(job, err));
    if (index >= gpuc_job_count(job))
        return FAIL(err, GPUC_E_RANGE, "there is no result %zu: the request gave %zu", index,
                    gpuc_job_count(job));
    return download_result(job->conn, job->first_result + index, job->reply->values[index], options,
                           value, err);
}

gpuc_handle gpuc_job_take(gpuc_job *job, size_t index)
{
    if (index >= gpuc_job_count(job) || job->taken[index])
        return 0;
    job->taken[index] = true;
    return job->first_result + index;
}

const char *gpuc_job_plan(const gpuc_job *job)
{
    return ended_well(job) ? job->reply->plan : "";
}

const gpuc_step *gpuc_job_steps(const gpuc_job *job, size_t *n_steps)
{
    *n_steps = ended_well(job) ? job->reply->n_steps : 0;
    return *n_steps ? job->steps : NULL;
}
