/* A request's insides, for the rest of this folder, and its jobs, each with what has to last
 * until that job is done. */
#pragma once

#include "base/arena.h"
#include "request/request.h"

struct request {
    struct request *prev, *next; /* in its session, oldest first */
    struct session *session;
    struct request_outcome *outcome;
    request_done_fn *done;
    void *context;
    uint64_t id;
    bool ended, is_aborted;
    bool is_irrevocable; /* neither an abort nor its client's leaving stops it now */

    struct request_job *filling;   /* not yet submitted: at most one for each device */
    struct request_job *submitted; /* and not yet done */
    int n_submitted;
    uint64_t n_job_uses; /* calls of request_fill_job */

    struct arena arena;
    struct held_value *values;
    struct request_dependency *dependencies;
    struct claim *claims;
    const char *awaited_name; /* while it waits for another request's claim, of this kind: */
    enum claim_kind awaited_claim;
    struct patch_set *patches;         /* to write in place when all else has succeeded */
    struct batch_member *batch_member; /* while it calls a @batch function */
};

/* Something to do when a job is done. Embed it in what it concerns. */
struct job_callback {
    struct job_callback *next;
    void (*done)(struct job_callback *callback, struct request *request,
                 const struct job_result *result);
};

/* Registers `callback` with the job that request_fill_job last gave for `device`. */
void request_on_job_done(struct request *request, struct device *device,
                         struct job_callback *callback);

/* Submits, and waits for the request's jobs whatever happens meanwhile. */
void request_outwait_jobs(struct request *request);
void request_cancel_jobs(struct request *request);
bool request_awaits_compiler(const struct request *request);

/* Finishes the session's oldest requests, as far as they have ended and their jobs are done. */
void session_advance(struct session *session);
/* Waits on `waiters` once, unless the session is cancelled. */
enum status request_sleep(struct request *request, struct waiters *waiters);
/* Lets others run once. It submits nothing, so a job may be half filled. */
enum status request_yield(struct request *request);

/* Host memory that a job reads or writes. It stays until its owner and all its jobs are done with
 * it, so a request that fails may abandon it. */
struct job_staging {
    struct job_callback callback;
    bool in_flight, abandoned;
    _Alignas(16) char bytes[];
};

/* NULL when out of host memory. */
struct job_staging *staging_new(size_t size_bytes);
/* Marks it in flight until the job being filled for `device` is done. */
void staging_attach(struct job_staging *staging, struct request *request, struct device *device);
/* Takes a struct job_staging. */
void staging_release(void *staging);
