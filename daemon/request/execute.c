/* Queueing a plan: binding its steps to a stage's buffers and scalars, and keeping what is needed
 * to explain a failed check once the graph is gone. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "request/run.h"
#include "request/site.h"

struct check_note {
    enum status status;
    char *message;
    struct site site; /* with a reference to its program */
    struct shape shape;
};

/* A plan on its way through a device. */
struct execution {
    struct job_callback callback;
    struct plan *plan;
    struct step_report *reports; /* with `timings`, for each step; NULL unless profiling */
    struct step_timing *timings;
    struct check_note checks[];
};

static void describe_position(struct text *out, const struct shape *shape, int64_t position)
{
    struct shape index = *shape;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        index.dims[axis] = position % shape->dims[axis];
        position /= shape->dims[axis];
    }
    if (shape->rank == 1)
        text_printf(out, " at position %" PRId64, index.dims[0]);
    else if (shape->rank > 1)
        text_printf(out, " at position %s", shape_text(&index).text);
}

static void report_check(const struct execution *execution, uint64_t word, struct error *err)
{
    const struct check_note *check = &execution->checks[word >> CHECK_POSITION_BITS];
    int64_t position = (int64_t)(word & (((uint64_t)1 << CHECK_POSITION_BITS) - 1));
    struct text message = {0}, whole = {0};
    text_printf(&message, "%s", check->message ? check->message : "a value is out of range");
    describe_position(&message, &check->shape, position);
    site_describe(&check->site, text_string(&message), &whole);
    error_set(err, check->status, "%s", text_string(&whole));
    text_fini(&message);
    text_fini(&whole);
}

static void report_timings(const struct execution *execution)
{
    struct step_report *report = execution->reports;
    for (int i = 0; i < execution->plan->n_steps; i++, report = report->next) {
        const struct step_timing *timing = &execution->timings[i];
        if (report->runs++ == 0)
            report->start_ns = timing->start_ns;
        report->duration_ns += timing->duration_ns;
        report->kernel_launches += (uint64_t)timing->kernel_launches;
    }
}

static void execution_done(struct job_callback *callback, struct request *request,
                           const struct job_result *result)
{
    struct execution *execution = CONTAINER_OF(callback, struct execution, callback);
    struct plan *plan = execution->plan;
    if (result->status_word >> CHECK_POSITION_BITS < (uint64_t)plan->n_checks)
        report_check(execution, result->status_word, request_error(request));
    if (execution->reports)
        report_timings(execution);
    for (int i = 0; i < plan->n_checks; i++) {
        free(execution->checks[i].message);
        script_unref(execution->checks[i].site.script);
    }
    plan_unref(plan);
    free(execution);
}

static struct execution *execution_start(struct graph_run *run, const struct stage *stage,
                                         struct plan *plan, struct step_report *reports)
{
    size_t checks_bytes = (size_t)plan->n_checks * sizeof(struct check_note);
    size_t timings_bytes = reports ? (size_t)plan->n_steps * sizeof(struct step_timing) : 0;
    struct execution *execution = calloc_small(sizeof(*execution) + checks_bytes + timings_bytes);
    if (!execution)
        graph_fail_memory(run->g);
    execution->callback.done = execution_done;
    execution->plan = plan_ref(plan);
    execution->reports = reports;
    execution->timings = (struct step_timing *)(execution->checks + plan->n_checks);
    for (int i = 0; i < plan->n_checks; i++) {
        const struct node *node = stage->nodes.items[plan->checks[i]];
        task_share(1);
        execution->checks[i] = (struct check_note){node->check.status, strdup(node->check.message),
                                                   node->check.site, node->shape};
        if (node->check.site.script)
            script_ref(node->check.site.script);
    }
    request_on_job_done(run->request, stage->device, &execution->callback);
    return execution;
}

static void release_buffers(const struct binding *bindings, int count)
{
    for (int i = 0; i < count; i++)
        buffer_unref(bindings[i].buffer);
}

static struct binding bind_storage(const struct stage *stage, const struct plan_storage *storage)
{
    if (storage->kind == STORAGE_RESIDENT) {
        const struct view *memory = &stage->nodes.items[storage->node]->memory;
        return (struct binding){buffer_ref(memory->buffer), memory->layout.offset};
    }
    const struct node *node = storage->node == NO_NODE ? NULL : stage->nodes.items[storage->node];
    uint64_t size = type_size(storage->type);
    int64_t spare = node && node->kind == NODE_BLANK ? node->spare : 0;
    struct buffer *buffer = buffer_new(stage->device, (uint64_t)(storage->count + spare) * size);
    if (buffer)
        buffer->used_bytes = (uint64_t)storage->count * size;
    return (struct binding){buffer};
}

/* Holds a reference to each buffer. */
static struct binding *bind_storages(struct graph *g, const struct stage *stage,
                                     const struct plan *plan)
{
    struct binding *bindings = GRAPH_NEW(g, struct binding, plan->n_storages);
    for (int i = 0; i < plan->n_storages; i++) {
        if (plan->storages[i].kind == STORAGE_UNUSED)
            continue;
        task_share(1);
        bindings[i] = bind_storage(stage, &plan->storages[i]);
        if (!bindings[i].buffer) {
            release_buffers(bindings, i);
            graph_fail_memory(g);
        }
    }
    return bindings;
}

/* No step writes an empty array, so it is given its (empty) memory here. */
static void queue_uploads(struct job *job, const struct stage *stage, const struct plan *plan,
                          const struct binding *storages)
{
    for (int i = 0; i < plan->n_storages; i++) {
        const struct plan_storage *storage = &plan->storages[i];
        task_share(1);
        if (storage->kind == STORAGE_UPLOAD && storage->count > 0)
            job_write_copy(job, storages[i].buffer, 0, stage->nodes.items[storage->node]->data,
                           storages[i].buffer->used_bytes);
        else if (storage->kind >= STORAGE_UPLOAD && storage->count == 0)
            job_write_copy(job, storages[i].buffer, 0, "", 0);
    }
}

/* Room for the arguments of any one step. */
struct step_arguments {
    struct binding *bindings;
    union scalar *scalars;
};

static struct step_arguments step_arguments_new(struct graph *g, const struct plan *plan)
{
    int n_slots = 0, n_scalars = 0;
    for (int i = 0; i < plan->n_steps; i++) {
        n_slots = MAX(n_slots, plan->steps[i].step.n_slots);
        n_scalars = MAX(n_scalars, plan->steps[i].step.n_scalars);
    }
    return (struct step_arguments){GRAPH_NEW(g, struct binding, n_slots),
                                   GRAPH_NEW(g, union scalar, n_scalars)};
}

static void bind_step(const struct stage *stage, const struct planned_step *planned,
                      const struct binding *storages, struct step_arguments *arguments)
{
    for (int i = 0; i < planned->step.n_slots; i++) {
        struct slot_source source = planned->slots[i];
        arguments->bindings[i] = storages[source.storage];
        if (planned->step.slots[i].use != SLOT_READ)
            storages[source.storage].buffer->seen.count = 0;
        if (source.placed_by != NO_NODE)
            arguments->bindings[i].offset += stage->nodes.items[source.placed_by]->layout.offset;
    }
    for (int i = 0; i < planned->step.n_scalars; i++) {
        struct scalar_source source = planned->scalars[i];
        arguments->scalars[i] =
            source.node == NO_NODE ? source.constant : stage->nodes.items[source.node]->scalar;
    }
}

static void give_roots_memory(const struct stage *stage, const struct plan *plan,
                              const struct binding *storages)
{
    for (int i = 0; i < plan->n_roots; i++) {
        struct node *node = stage->nodes.items[plan->roots[i].node];
        const struct binding *binding = &storages[plan->roots[i].storage];
        struct layout layout = layout_contiguous(&node->shape);
        layout.offset = binding->offset;
        node_set_memory(node, binding->buffer, &layout);
    }
}

void run_plan(struct graph_run *run, const struct stage *stage, struct plan *plan)
{
    struct step_report *reports = run->reporting ? run_report_plan(run, stage, plan) : NULL;
    struct step_arguments arguments = step_arguments_new(run->g, plan);
    struct job *job = NULL;
    struct execution *execution = NULL;
    if (!run->dry) {
        request_submit(run->request); /* a job has one status word, so one plan */
        job = run_job(run, stage->device);
        execution = execution_start(run, stage, plan, run->timing ? reports : NULL);
    }
    struct binding *storages = bind_storages(run->g, stage, plan);
    if (job) {
        queue_uploads(job, stage, plan, storages);
        for (int i = 0; i < plan->n_steps; i++) {
            task_share((size_t)plan->steps[i].step.n_slots);
            bind_step(stage, &plan->steps[i], storages, &arguments);
            job_run(job, &plan->steps[i].step, arguments.bindings, arguments.scalars,
                    execution->reports ? &execution->timings[i] : NULL);
        }
    }
    give_roots_memory(stage, plan, storages);
    release_buffers(storages, plan->n_storages);
}
