#include "request/batch/queue.h"

#include <stdlib.h>
#include <string.h>

#include "request/batch/call.h"
#include "request/batch/join.h"
#include "request/batch/split.h"
#include "request/request_job.h"

enum {
    MAX_CALLS = 64,
    /* Padding may multiply a batch's positions by this, or bring them to FREE_POSITIONS. */
    MAX_PADDING_RATIO = 4,
    FREE_POSITIONS = 4096,
};

enum member_state {
    MEMBER_ARRIVING, /* its connection's earlier requests are unfinished */
    MEMBER_WAITING,
    MEMBER_TAKEN, /* into a leader's batch */
    MEMBER_SERVED,
    MEMBER_ALONE, /* it has to run by itself */
    MEMBER_RUNNING,
};

/* A request's place in a queue. It lies in the request's memory. */
struct batch_member {
    struct batch_member *prev, *next; /* among those waiting or running */
    enum member_state state;
    struct request *request;
    struct batch_queue *queue;
    struct batch_call call;
    struct pipeline_output *output;
    struct request *leader;     /* once taken, */
    struct batch_member **seat; /* and where that knows it */
};

/* Lasts while it has members. */
struct batch_queue {
    struct batch_queue *prev, *next;
    uint64_t function_id;
    struct batching batching;
    int n_members;
    struct batch_member *waiting, *running;
    struct batch_shapes seen[2]; /* of the last run, and of the last at another length */
    bool has_no_rows;            /* the last run's results could not be split */
    bool pads_in_vain;           /* nor could those of a padded run */
};

struct batch {
    int count;
    struct batch_member *members[MAX_CALLS]; /* NULL for one that has left */
    struct argument *arguments[MAX_CALLS];
    struct batch_part parts[MAX_CALLS], whole;
    int64_t n_positions; /* without padding */
};

static struct batch_queue *find_queue(struct engine *engine, const struct value *function)
{
    struct batch_queue *queue;
    DL_SEARCH_SCALAR(engine->batch_queues, queue, function_id, function->id);
    if (queue)
        return queue;
    queue = calloc(1, sizeof(*queue));
    if (!queue)
        return NULL;
    queue->function_id = function->id;
    queue->batching = script_function(function->script)->batching;
    DL_APPEND(engine->batch_queues, queue);
    return queue;
}

static void wake(const struct batch_member *member)
{
    task_wake(&member->request->session->changed);
}

static void set_state(struct batch_member *member, enum member_state state)
{
    struct batch_queue *queue = member->queue;
    if (member->state == MEMBER_WAITING)
        DL_DELETE(queue->waiting, member);
    if (member->state == MEMBER_RUNNING)
        DL_DELETE(queue->running, member);
    member->state = state;
    if (state == MEMBER_WAITING)
        DL_APPEND(queue->waiting, member);
    if (state == MEMBER_RUNNING)
        DL_APPEND(queue->running, member);
}

void batch_end_run(struct request *request)
{
    struct batch_member *member = request->batch_member;
    if (!member)
        return;
    struct batch_queue *queue = member->queue;
    request->batch_member = NULL;
    set_state(member, MEMBER_SERVED);
    if (queue->waiting && !queue->running)
        wake(queue->waiting);
    if (--queue->n_members > 0)
        return;
    DL_DELETE(request->session->engine->batch_queues, queue);
    free(queue);
}

uint64_t batch_blocker(const struct request *request)
{
    const struct batch_member *member = request->batch_member;
    if (member && member->state == MEMBER_TAKEN)
        return member->leader->id;
    bool waits = member && member->state == MEMBER_WAITING && member->queue->running;
    return waits ? member->queue->running->request->id : 0;
}

static void note_shapes(struct batch_queue *queue, const struct pipeline_output *output,
                        struct batch_part whole)
{
    if (queue->seen[0].length != whole.length)
        queue->seen[1] = queue->seen[0];
    batch_shapes_of(output, whole, &queue->seen[0]);
    queue->has_no_rows = queue->seen[0].count == 0;
}

static enum status run_alone(struct batch_member *member)
{
    const struct batch_call *call = &member->call;
    set_state(member, MEMBER_RUNNING);
    TRY(request_run(member->request, call->pipeline, member->output));
    note_shapes(member->queue, member->output, (struct batch_part){0, call->rows, call->length});
    return OK;
}

static bool has_room(const struct batch *batch, const struct batch_member *member)
{
    const struct batch_member *leader = batch->members[0];
    const struct batch_call *call = &member->call;
    struct batching batching = member->queue->batching;
    batching.pads &= !member->queue->pads_in_vain;
    int64_t padded;
    return batch->count < MAX_CALLS &&
           member->request->session->bars_kernels == leader->request->session->bars_kernels &&
           batch_calls_match(&leader->call, call, &batching) &&
           !__builtin_mul_overflow(batch->whole.rows + call->rows,
                                   MAX(batch->whole.length, call->length), &padded) &&
           padded <= MAX(MAX_PADDING_RATIO * (batch->n_positions + call->rows * call->length),
                         FREE_POSITIONS);
}

/* The leader's request gets its own copy of the arguments, since their caller may leave. */
static enum status take(struct batch *batch, struct request *leader, struct batch_member *member)
{
    const struct batch_call *call = &member->call;
    size_t size_bytes = (size_t)call->pipeline->n_arguments * sizeof(struct argument);
    struct argument *arguments = request_alloc(leader, size_bytes);
    if (!arguments)
        return E_MEMORY;
    memcpy(arguments, call->pipeline->arguments, size_bytes);
    for (int i = 0; i < call->pipeline->n_arguments; i++)
        if (arguments[i].kind == ARGUMENT_VALUE)
            TRY(request_hold(leader, value_ref(arguments[i].value)));
    set_state(member, member->request == leader ? MEMBER_RUNNING : MEMBER_TAKEN);
    member->leader = leader;
    member->seat = &batch->members[batch->count];
    *member->seat = member;
    batch->arguments[batch->count] = arguments;
    batch->parts[batch->count++] = (struct batch_part){batch->whole.rows, call->rows, call->length};
    batch->whole.rows += call->rows;
    batch->whole.length = MAX(batch->whole.length, call->length);
    batch->n_positions += call->rows * call->length;
    return OK;
}

static enum status gather(struct batch *batch, struct batch_member *leader)
{
    TRY(take(batch, leader->request, leader));
    for (struct batch_member *member = leader->queue->waiting, *next; member; member = next) {
        next = member->next;
        if (has_room(batch, member))
            TRY(take(batch, leader->request, member));
    }
    return OK;
}

static enum status run_joined(const struct batch *batch, struct batch_member *leader,
                              struct pipeline_output *output)
{
    struct pipeline pipeline = *leader->call.pipeline;
    struct argument joined[BATCH_MAX_ARGUMENTS];
    memcpy(joined, pipeline.arguments, (size_t)pipeline.n_arguments * sizeof(*joined));
    pipeline.arguments = joined;
    TRY(batch_join(leader->request, batch->arguments, batch->count, pipeline.n_arguments,
                   leader->queue->batching.pad, joined));
    TRY(request_run(leader->request, &pipeline, output));
    return request_wait(leader->request, 0);
}

static void serve(struct batch_member *member, const struct pipeline_output *whole,
                  struct batch_part part)
{
    struct batch_queue *queue = member->queue;
    struct batch_shapes shapes = queue->seen[0];
    bool is_split = batch_shapes_narrow(&shapes, &queue->seen[1], part);
    queue->pads_in_vain |= !is_split && queue->seen[1].count > 0;
    if (!is_split)
        return;
    batch_split(member->request, whole, part.first_row, &shapes, member->output);
    member->request->session->engine->stats.calls_batched++;
    set_state(member, MEMBER_SERVED);
}

/* The batch's failure may be another caller's fault, so the leader does not keep it. */
static void forgive(struct request *request)
{
    request_outwait_jobs(request);
    if (!request->is_aborted && !request->session->cancelled)
        error_clear(request_error(request));
}

static void lead(struct batch_member *leader)
{
    struct request *request = leader->request;
    struct batch_queue *queue = leader->queue;
    struct engine *engine = request->session->engine;
    struct batch batch = {0};
    struct pipeline_output whole;
    bool has_run = gather(&batch, leader) == OK && batch.count > 1 &&
                   run_joined(&batch, leader, &whole) == OK &&
                   batch_call_is_current(engine, &leader->call, queue->function_id);
    if (has_run)
        note_shapes(queue, &whole, batch.whole);
    engine->stats.batches += has_run;
    for (int i = 0; i < batch.count; i++) {
        struct batch_member *member = batch.members[i];
        if (!member)
            continue;
        if (has_run)
            serve(member, &whole, batch.parts[i]);
        if (member->state == MEMBER_TAKEN)
            set_state(member, MEMBER_ALONE);
        wake(member);
    }
    if (leader->state == MEMBER_SERVED)
        return;
    forgive(request);
    set_state(leader, MEMBER_ALONE);
}

/* It may be the one that makes the run endless, so the others start again without it. */
static void leave_batch(struct batch_member *member)
{
    *member->seat = NULL;
    (void)FAIL(request_error(member->leader), E_CANCELLED, "a caller left the batch");
    task_wake(&member->leader->session->changed);
}

static enum status await_turn(struct batch_member *member)
{
    struct request *request = member->request;
    struct batch_queue *queue = member->queue;
    TRY(request_wait(request, 0));
    set_state(member, MEMBER_WAITING);
    TRY(request_yield(request)); /* others' uploads have often ended together with its own */
    while (member->state == MEMBER_WAITING || member->state == MEMBER_TAKEN) {
        if (queue->waiting == member && !queue->running)
            lead(member);
        else
            TRY(request_sleep(request, &request->session->changed));
    }
    return request_error(request)->status;
}

static bool has_company(const struct batch_queue *queue, const struct session *session)
{
    const struct batch_member *other = queue->running;
    while (other && other->request->session == session)
        other = other->next;
    return !queue->has_no_rows && (other || queue->waiting);
}

enum status request_run_batched(struct request *request, const struct pipeline *pipeline,
                                struct pipeline_output *output)
{
    struct engine *engine = request->session->engine;
    struct batch_call call;
    if (!batch_call_of(engine, pipeline, &call))
        return request_run(request, pipeline, output);
    struct batch_member *member = request_alloc(request, sizeof(*member));
    struct batch_queue *queue = member ? find_queue(engine, call.function) : NULL;
    if (!queue)
        return FAIL_MEMORY(request_error(request));
    *member =
        (struct batch_member){.request = request, .queue = queue, .call = call, .output = output};
    request->batch_member = member;
    queue->n_members++;
    enum status status = has_company(queue, request->session) ? await_turn(member) : OK;
    if (status == OK && member->state != MEMBER_SERVED)
        return run_alone(member);
    if (member->state == MEMBER_TAKEN)
        leave_batch(member);
    batch_end_run(request);
    return status;
}
