#include "server/jobs.h"

#include <inttypes.h>
#include <string.h>

#include "lang/utf8.h"
#include "server/handlers.h"

enum {
    NS_PER_MS = 1000 * 1000,
    MAX_SHOWN_BYTES = 120, /* of a job's text */
};

#define NEVER UINT64_MAX

static bool is_job(const Gpuc__Request *message)
{
    switch (message->body_case) {
    case GPUC__REQUEST__BODY__NOT_SET:
    case GPUC__REQUEST__BODY_SYNC:
    case GPUC__REQUEST__BODY_ATTACH:
    case GPUC__REQUEST__BODY_DETACH:
    case GPUC__REQUEST__BODY_SET_TUNING:
    case GPUC__REQUEST__BODY_LIST_JOBS:
    case GPUC__REQUEST__BODY_CANCEL:
    case GPUC__REQUEST__BODY_STOP:
        return false;
    default:
        return true;
    }
}

static uint64_t deadline_ns(const struct rpc *rpc)
{
    uint64_t timeout_ms = rpc->message->timeout_ms;
    if (timeout_ms == 0 || timeout_ms >= (NEVER - rpc->start_ns) / NS_PER_MS)
        return NEVER;
    return rpc->start_ns + timeout_ms * NS_PER_MS;
}

static void on_deadline(uv_timer_t *timer);

static void wake_by(struct server *server, uint64_t due_ns, uint64_t time_ns)
{
    if (due_ns == NEVER || (server->next_deadline_ns && server->next_deadline_ns <= due_ns))
        return;
    server->next_deadline_ns = due_ns;
    uv_update_time(&server->loop);
    uv_timer_start(&server->deadline_timer, on_deadline, (due_ns - time_ns) / NS_PER_MS + 1, 0);
}

static void on_deadline(uv_timer_t *timer)
{
    struct server *server = CONTAINER_OF(timer, struct server, deadline_timer);
    uint64_t time_ns = now_ns();
    server->next_deadline_ns = 0;
    for (struct rpc *job = server->jobs; job; job = job->next) {
        if (deadline_ns(job) > time_ns) {
            wake_by(server, deadline_ns(job), time_ns);
            continue;
        }
        struct error reason = {0};
        error_set(&reason, E_DEADLINE,
                  "the request ran past its timeout of %g s, and changed no name",
                  (double)job->message->timeout_ms / 1000);
        request_abort(job->request, &reason);
        error_clear(&reason);
    }
}

void jobs_add(struct rpc *rpc)
{
    if (!is_job(rpc->message))
        return;
    struct server *server = rpc->conn->server;
    DL_APPEND(server->jobs, rpc);
    rpc->start_ns = now_ns();
    wake_by(server, deadline_ns(rpc), rpc->start_ns);
}

void jobs_remove(struct rpc *rpc)
{
    if (rpc->prev)
        DL_DELETE(rpc->conn->server->jobs, rpc);
}

static bool may_cancel(const struct connection *conn, const struct rpc *job)
{
    return conn->admission.may_stop || conn->peer.uid == job->conn->peer.uid;
}

static ProtobufCBinaryData name_of(const Gpuc__Source *source)
{
    return source ? source->name : (ProtobufCBinaryData){0};
}

static ProtobufCBinaryData first_of(const Gpuc__Names *names)
{
    return names->n_names ? names->names[0] : (ProtobufCBinaryData){0};
}

static ProtobufCBinaryData subject_of(const Gpuc__Request *message)
{
    switch (message->body_case) {
    case GPUC__REQUEST__BODY_RUN:
        if (message->run->target_case == GPUC__RUN__TARGET_TEXT)
            return message->run->text;
        if (message->run->target_case == GPUC__RUN__TARGET_FUNCTION)
            return message->run->function;
        return (ProtobufCBinaryData){0};
    case GPUC__REQUEST__BODY_UPLOAD:
        return name_of(message->upload->target);
    case GPUC__REQUEST__BODY_DOWNLOAD:
        return name_of(message->download->source);
    case GPUC__REQUEST__BODY_OPEN:
        return message->open->name;
    case GPUC__REQUEST__BODY_BIND:
        return message->bind->name;
    case GPUC__REQUEST__BODY_REMOVE:
        return first_of(message->remove);
    case GPUC__REQUEST__BODY_SAVE:
        return first_of(message->save);
    default:
        return (ProtobufCBinaryData){0};
    }
}

/* As much of its start as is short and UTF-8. */
static char *copy_start(struct rpc *rpc, ProtobufCBinaryData text)
{
    char start[MAX_SHOWN_BYTES + 1] = "";
    size_t length = MIN(text.len, MAX_SHOWN_BYTES);
    while (length > 0 && !utf8_is_valid((const char *)text.data, length))
        length--;
    if (length > 0)
        memcpy(start, text.data, length);
    return rpc_copy(rpc, start);
}

static void describe_job(struct rpc *rpc, const struct rpc *job, uint64_t time_ns, Gpuc__Job *out)
{
    struct request_progress progress = request_progress(job->request);
    const ProtobufCFieldDescriptor *body = protobuf_c_message_descriptor_get_field(
        &gpuc__request__descriptor, job->message->body_case);
    out->id = progress.id;
    out->uid = job->conn->peer.uid;
    out->pid = (uint32_t)job->conn->peer.pid;
    out->age_ns = time_ns - job->start_ns;
    out->kind = (char *)body->name;
    if (may_cancel(rpc->conn, job))
        out->text = copy_start(rpc, subject_of(job->message));
    out->waits_for = (char *)progress.waits_for;
    out->name = rpc_copy(rpc, progress.name);
    out->blocker = progress.blocker;
}

enum status handle_list_jobs(struct rpc *rpc)
{
    const struct rpc *jobs = rpc->conn->server->jobs, *job;
    DL_COUNT(jobs, job, rpc->reply.n_jobs);
    Gpuc__Job **out = rpc_messages(rpc, rpc->reply.n_jobs, &gpuc__job__descriptor);
    rpc->reply.jobs = out;
    uint64_t time_ns = now_ns();
    for (job = jobs; out && job; job = job->next)
        describe_job(rpc, job, time_ns, *out++);
    return rpc->err->status;
}

enum status handle_cancel(struct rpc *rpc, const Gpuc__Cancel *cancel)
{
    const struct rpc *job = rpc->conn->server->jobs;
    while (job && request_progress(job->request).id != cancel->id)
        job = job->next;
    if (!job)
        return FAIL(rpc->err, E_NOT_FOUND, "no unfinished request has the id %" PRIu64, cancel->id);
    if (!may_cancel(rpc->conn, job))
        return FAIL(rpc->err, E_PERMISSION,
                    "request %" PRIu64 " is another user's; only they, root and the daemon's own "
                    "user may cancel it",
                    cancel->id);
    struct error reason = {0};
    error_set(&reason, E_ABORTED,
              "the request was cancelled by process %d of user %u, and changed no name",
              rpc->conn->peer.pid, rpc->conn->peer.uid);
    if (!request_abort(job->request, &reason))
        error_set(rpc->err, E_NOT_FOUND,
                  "request %" PRIu64 " is ending, and it is too late to cancel it", cancel->id);
    error_clear(&reason);
    return rpc->err->status;
}
