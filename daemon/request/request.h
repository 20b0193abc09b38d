/* Requests: the transactions in which everything that a client asks for happens.
 *
 * A connection has a session, and one task (base/task.h) that starts its requests one after
 * another. Between request_begin and request_end that task does the request's work, which only
 * queues jobs, and then moves on without waiting for them. A request finishes once its jobs have,
 * and after all earlier ones of its session; its names are then committed together, or dropped if
 * it or a handle that it used failed.
 *
 * Functions that give a status also record a failure in the request, and do nothing once it has
 * one. Those marked "waits" may suspend the task. */
#pragma once

#include "device/job.h"
#include "request/recording/cache.h"
#include "store/disk/save_dir.h"
#include "store/handles.h"

enum {
    MAX_REQUESTS_IN_FLIGHT = 256 /* for each session */
};

struct engine_stats {
    uint64_t requests, requests_failed;
    uint64_t plans_made, plan_cache_hits;
    uint64_t bytes_moved; /* between devices */
    uint64_t traces, replays, iterations_replayed;
    uint64_t batches, calls_batched;
};

/* What all sessions share. */
struct engine {
    struct device_set *devices;
    struct names names;
    struct save_dir save_dir;
    struct engine_stats stats;
    uint64_t last_request_id;
    struct lru_cache scripts, plans;
    struct recording_cache recordings;
    struct function_library *library;
    struct batch_queue *batch_queues;
    struct errands host_threads; /* for ir/host_work.h */
    int n_cores;                 /* how many of those one request may use */
};

enum status engine_init(struct engine *engine, struct device_set *devices, struct error *err);
/* Before any request needs the host's threads. `wake` is as in struct errands. */
void engine_start_host_threads(struct engine *engine, int n_cores, void (*wake)(void *context),
                               void *wake_context);
/* After every session is gone, and before the devices close. */
void engine_fini(struct engine *engine);

struct session {
    struct engine *engine;
    struct client_queue *client;
    struct handles handles;
    bool cancelled;
    bool read_only;    /* it may change no name */
    bool bars_kernels; /* it may neither build nor call a user's kernel */
    int n_requests;    /* unfinished */
    struct request *requests;
    struct waiters changed; /* woken when one of its jobs or requests finishes */
};

enum status session_init(struct session *session, struct engine *engine, struct error *err);
/* From anywhere, when the client has left: queued work is dropped, and whatever the task waits
 * for here fails with E_CANCELLED. `done` is still called for every request. */
void session_cancel(struct session *session);
/* Waits until every request has finished. */
void session_drain(struct session *session);
/* Once no request is left. */
void session_fini(struct session *session);

struct request;

/* Called once, outside request functions other than request_end, with a NULL `error` on success.
 * The request, its results and its memory last until it returns. */
typedef void request_done_fn(void *context, struct request *request, const struct error *error);

/* Waits while too many are in flight. NULL when out of host memory. */
struct request *request_begin(struct session *session, request_done_fn *done, void *context);
/* Submits what is queued, and waits if the request writes in place. `done` may be called before
 * this returns. */
void request_end(struct request *request);
/* From anywhere: makes the request fail with `reason`, so that it changes no name, and ends it as
 * soon as its running commands allow. False if it is too late. */
bool request_abort(struct request *request, const struct error *reason);

/* Where an unfinished request stands. */
struct request_progress {
    uint64_t id;
    const char *waits_for; /* "host", "device", "compiler", "name" or "request" */
    const char *name;      /* that it waits for, or "" */
    uint64_t blocker;      /* the id of the request that it waits for, or 0 */
};

struct request_progress request_progress(const struct request *request);

/* Where to record a failure: FAIL(request_error(request), ...). */
struct error *request_error(struct request *request);
/* Zeroed memory that lasts as long as the request, such as a small read's target. NULL, with the
 * failure recorded, when there is none. */
void *request_alloc(struct request *request, size_t size_bytes);

/* The job that is being filled for `device`; add commands, but do not submit it. NULL, with the
 * failure recorded, when out of memory. */
struct job *request_fill_job(struct request *request, struct device *device);
/* Submits the jobs being filled. */
void request_submit(struct request *request);
/* Submits, and waits until at most `n_jobs` of the request's jobs are unfinished. With 0 it also
 * waits for the session's earlier requests, so OK then means that all it has read is right. */
enum status request_wait(struct request *request, int n_jobs);

/* The request holds the value until it finishes. Fails at once if the handle's request has failed,
 * and otherwise when that does. */
enum status request_use_handle(struct request *request, uint64_t id, struct value **value);
/* Makes a handle that shares the request's outcome. Works on a failed request too, with a NULL
 * `value`, so that the failure surfaces where the handle is used. */
enum status request_set_handle(struct request *request, uint64_t id, struct value *value);

/* E_PERMISSION in a read-only session. Whatever changes the space asks this, as a claim does. */
enum status request_check_writable(struct request *request);
/* The last committed value. Waits only for the session's own earlier writers, and for a write in
 * place. The request holds the value, which may be `unloaded`. E_NOT_FOUND if there is none. */
enum status request_peek_name(struct request *request, const char *name, struct value **value);
/* The same, and loads the value. */
enum status request_read_name(struct request *request, const char *name, struct value **value);
/* Waits for earlier writers of all `count` names (repeats allowed), checks their spelling, and
 * claims them. At most once in a request, and before it reads a name. */
enum status request_claim_names(struct request *request, const char *const *names, int count);
/* What a claimed name will hold if the request succeeds. Takes a reference of its own; NULL
 * removes the name, and is E_NOT_FOUND if it has no value. */
enum status request_write_name(struct request *request, const char *name, struct value *value);
/* Keeps `value` until the request finishes, taking the caller's reference even on failure. A NULL
 * `value` is recorded as running out of memory. */
enum status request_hold(struct request *request, struct value *value);
