/* Sessions, and a request's life from beginning to finish. */
#include "request/request.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "request/batch/queue.h"
#include "request/claims.h"
#include "request/in_place.h"
#include "request/request_job.h"

struct held_value {
    struct held_value *next;
    struct value *value;
};

/* An earlier request of the session that made a handle which this one uses. */
struct request_dependency {
    struct request_dependency *next;
    struct request_outcome *outcome;
};

enum status session_init(struct session *session, struct engine *engine, struct error *err)
{
    *session = (struct session){.engine = engine, .client = client_queue_new(engine->devices)};
    return session->client ? OK : FAIL_MEMORY(err);
}

void session_cancel(struct session *session)
{
    session->cancelled = true;
    client_queue_cancel(session->client);
    task_wake(&session->changed);
    task_wake(&session->engine->names.released);
}

void session_drain(struct session *session)
{
    while (session->requests)
        task_wait(&session->changed);
}

void session_fini(struct session *session)
{
    assert(!session->requests);
    handles_fini(&session->handles);
    client_queue_free(session->client);
    session->client = NULL;
}

struct request *request_begin(struct session *session, request_done_fn *done, void *context)
{
    while (session->n_requests >= MAX_REQUESTS_IN_FLIGHT)
        task_wait(&session->changed);
    struct request *request = malloc(sizeof(*request));
    struct request_outcome *outcome = request ? outcome_new() : NULL;
    if (!outcome) {
        free(request);
        return NULL;
    }
    *request = (struct request){.session = session,
                                .outcome = outcome,
                                .done = done,
                                .context = context,
                                .id = ++session->engine->last_request_id};
    DL_APPEND(session->requests, request);
    session->n_requests++;
    return request;
}

struct error *request_error(struct request *request)
{
    return &request->outcome->error;
}

void *request_alloc(struct request *request, size_t size_bytes)
{
    void *memory = arena_alloc(&request->arena, size_bytes);
    if (!memory)
        (void)FAIL_MEMORY(request_error(request));
    return memory;
}

enum status request_hold(struct request *request, struct value *value)
{
    struct held_value *held = value ? request_alloc(request, sizeof(*held)) : NULL;
    if (!held) {
        value_unref(value);
        return FAIL_MEMORY(request_error(request));
    }
    held->value = value;
    LL_PREPEND(request->values, held);
    return request_error(request)->status;
}

/* A failed input is the cause of whatever else went wrong with the request, so its error wins. */
static void inherit_failure(struct request *request)
{
    for (struct request_dependency *on = request->dependencies; on; on = on->next) {
        if (on->outcome->error.status != OK) {
            error_clear(request_error(request));
            error_copy(request_error(request), &on->outcome->error);
        }
    }
}

static void request_free(struct request *request)
{
    for (struct held_value *held = request->values; held; held = held->next)
        value_unref(held->value);
    for (struct request_dependency *on = request->dependencies; on; on = on->next)
        outcome_unref(on->outcome);
    outcome_unref(request->outcome);
    arena_fini(&request->arena);
    free(request);
}

static void request_finish(struct request *request)
{
    struct session *session = request->session;
    struct error *err = request_error(request);
    inherit_failure(request);
    request->outcome->settled = true;
    request_settle_names(request);
    batch_end_run(request);
    session->engine->stats.requests++;
    session->engine->stats.requests_failed += err->status != OK;

    DL_DELETE(session->requests, request);
    session->n_requests--;
    task_wake(&session->changed);
    request->done(request->context, request, err->status == OK ? NULL : err);
    request_free(request);
}

void session_advance(struct session *session)
{
    struct request *request = session->requests;
    while (request && request->ended && !request->n_submitted) {
        struct request *next = request->next;
        request_finish(request);
        request = next;
    }
}

void request_end(struct request *request)
{
    if (request->patches)
        patches_apply(request->patches);
    request_submit(request);
    request->ended = true;
    session_advance(request->session);
}

bool request_abort(struct request *request, const struct error *reason)
{
    if (request->is_irrevocable)
        return false;
    request->is_aborted = true;
    error_copy(request_error(request), reason);
    request_cancel_jobs(request);
    task_wake(&request->session->changed);
    task_wake(&request->session->engine->names.released);
    return true;
}

struct request_progress request_progress(const struct request *request)
{
    const struct request *claimant = request_awaited_claimant(request);
    const struct request *oldest = request->session->requests;
    if (claimant)
        return (struct request_progress){request->id, "name", request->awaited_name, claimant->id};
    if (request != oldest)
        return (struct request_progress){request->id, "request", "", oldest->id};
    if (batch_blocker(request))
        return (struct request_progress){request->id, "request", "", batch_blocker(request)};
    const char *waits_for = request->n_submitted ? "device" : "host";
    return (struct request_progress){request->id,
                                     request_awaits_compiler(request) ? "compiler" : waits_for, ""};
}

static enum status check_client(struct request *request)
{
    if (request->session->cancelled && !request->is_irrevocable)
        return FAIL(request_error(request), E_CANCELLED, "the client has left");
    return request_error(request)->status;
}

enum status request_sleep(struct request *request, struct waiters *waiters)
{
    TRY(check_client(request));
    task_wait(waiters);
    return check_client(request);
}

enum status request_yield(struct request *request)
{
    task_yield();
    return check_client(request);
}

enum status request_wait(struct request *request, int n_jobs)
{
    struct session *session = request->session;
    request_submit(request);
    while (request->n_submitted > n_jobs || (n_jobs == 0 && session->requests != request))
        TRY(request_sleep(request, &session->changed));
    inherit_failure(request);
    return check_client(request);
}

static enum status depend_on(struct request *request, struct request_outcome *outcome)
{
    if (outcome == request->outcome || (outcome->settled && outcome->error.status == OK))
        return OK;
    struct request_dependency *on = request_alloc(request, sizeof(*on));
    if (!on)
        return E_MEMORY;
    on->outcome = outcome_ref(outcome);
    LL_PREPEND(request->dependencies, on);
    return error_copy(request_error(request), &outcome->error);
}

enum status request_use_handle(struct request *request, uint64_t id, struct value **value)
{
    struct error *err = request_error(request);
    TRY(err->status);
    struct handle *handle = handles_find(&request->session->handles, id);
    if (!handle)
        return FAIL(err, E_HANDLE, "handle %" PRIu64 " is unknown or was released", id);
    if (handle->consumed)
        return FAIL(err, E_HANDLE, "handle %" PRIu64 " was consumed by a move to another device",
                    id);
    TRY(depend_on(request, handle->outcome));
    if (!handle->value)
        return FAIL(err, E_HANDLE, "handle %" PRIu64 " was given no value by its request", id);
    *value = handle->value;
    return request_hold(request, value_ref(handle->value));
}

enum status request_set_handle(struct request *request, uint64_t id, struct value *value)
{
    return handles_add(&request->session->handles, id, value, request->outcome,
                       request_error(request));
}
