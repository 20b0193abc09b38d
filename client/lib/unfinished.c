/* Listing and cancelling the unfinished requests of a space. */
#include "block.h"
#include "connection.h"

static gpuc_request_info *list_requests(const Gpuc__Reply *reply)
{
    size_t room = block_room(reply->n_jobs * sizeof(gpuc_request_info));
    for (size_t i = 0; i < reply->n_jobs; i++) {
        const Gpuc__Job *job = reply->jobs[i];
        room += block_text_room(job->kind) + block_text_room(job->text) +
                block_text_room(job->waits_for) + block_text_room(job->name);
    }
    struct result_block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_request_info *requests = block_take(&block, reply->n_jobs * sizeof(*requests));
    for (size_t i = 0; i < reply->n_jobs; i++) {
        const Gpuc__Job *job = reply->jobs[i];
        requests[i] = (gpuc_request_info){
            .id = job->id,
            .uid = job->uid,
            .pid = job->pid,
            .age_ns = job->age_ns,
            .kind = block_text(&block, job->kind),
            .text = block_text(&block, job->text),
            .waits_for = block_text(&block, job->waits_for),
            .name = block_text(&block, job->name),
            .blocker = job->blocker,
        };
    }
    return requests;
}

gpuc_status gpuc_request_list(gpuc_connection *conn, gpuc_request_info **requests,
                              size_t *n_requests, gpuc_error *err)
{
    REQUIRE(err, requests);
    REQUIRE(err, n_requests);
    *requests = NULL;
    *n_requests = 0;
    gpuc_job *job;
    TRY(connection_call(conn, &EMPTY_REQUEST(LIST_JOBS, list_jobs), &job, err));
    *requests = list_requests(job->reply);
    *n_requests = *requests ? job->reply->n_jobs : 0;
    gpuc_job_free(job);
    return *requests ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status gpuc_request_cancel(gpuc_connection *conn, uint64_t id, gpuc_error *err)
{
    Gpuc__Cancel cancel = GPUC__CANCEL__INIT;
    cancel.id = id;
    return connection_call(conn, &REQUEST(CANCEL, cancel, &cancel), NULL, err);
}
