/* What a caller can ask of a job: to wait for it, and for its results, plan and profile. */
#include "download.h"
#include "job.h"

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
