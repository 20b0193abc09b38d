#include "request/run.h"

#include <string.h>

#include "request/recording/recorder.h"
#include "request/site.h"

enum {
    ITERATIONS_AHEAD = 4 /* jobs that a loop may have queued */
};

void run_check(struct graph_run *run, enum status status)
{
    if (status != OK)
        graph_abort(run->g);
}

void *run_alloc(struct graph_run *run, size_t size_bytes)
{
    void *memory = request_alloc(run->request, size_bytes);
    if (!memory)
        graph_abort(run->g);
    return memory;
}

const char *run_copy_text(struct graph_run *run, const char *text)
{
    size_t size_bytes = strlen(text) + 1;
    return memcpy(run_alloc(run, size_bytes), text, size_bytes);
}

struct job *run_job(struct graph_run *run, struct device *device)
{
    struct job *job = request_fill_job(run->request, device);
    run_check(run, job ? OK : E_MEMORY);
    return job;
}

struct job_staging *run_staging(struct graph_run *run, size_t size_bytes)
{
    struct job_staging *staging = staging_new(size_bytes);
    if (!staging)
        graph_fail_memory(run->g);
    graph_hold(run->g, staging, staging_release);
    return staging;
}

/* The current scope holds the plan, since other requests may push it out of the cache. */
static struct plan *find_plan(struct graph_run *run, const struct stage *stage)
{
    struct engine *engine = run->request->session->engine;
    struct stage_key key = stage_key(run->g, stage);
    size_t key_bytes = (size_t)key.count * sizeof(*key.items);
    struct plan *plan = lru_cache_find(&engine->plans, key.items, key_bytes);
    if (plan) {
        engine->stats.plan_cache_hits++;
        graph_hold(run->g, plan_ref(plan), plan_unref);
        return plan;
    }
    plan = plan_make(run->g, stage);
    plan->key_hash = XXH3_64bits(key.items, key_bytes);
    engine->stats.plans_made++;
    lru_cache_add(&engine->plans, key.items, key_bytes, plan_ref(plan), plan->arena.total_bytes);
    return plan;
}

/* Queues the plan's steps and gives the stage's roots their memory. */
static void run_plan(struct graph_run *run, const struct stage *stage, struct plan *plan)
{
    struct step_report *reports = run->reporting ? run_report_plan(run, stage, plan) : NULL;
    struct plan_launch launch = {plan, stage->device, stage_gather_inputs(run->g, stage, plan),
                                 .profile = run->timing || run->g->dry ? reports : NULL,
                                 .dry = run->g->dry};
    struct binding *outputs = GRAPH_NEW(run->g, struct binding, plan->outputs.count);
    if (!run->recorder || !recorder_begin_launch(run->recorder, stage, &launch, outputs))
        run_check(run, request_queue_plan(run->request, &launch, outputs));
    stage_take_outputs(stage, plan, outputs);
    if (run->recorder)
        recorder_end_launch(run->recorder, outputs);
}

static struct device *device_for(const struct graph_run *run, const struct node *node)
{
    if (node->device)
        return node->device;
    return node->memory.buffer ? node->memory.buffer->device : run->g->default_device;
}

static void run_stage(struct graph_run *run, struct device *device, struct node *const *nodes,
                      int count, uint64_t dying_from)
{
    struct node_list roots = {0};
    bool has_work = false;
    for (int i = 0; i < count; i++) {
        if (device_for(run, nodes[i]) == device) {
            struct node *root = node_unwrap(nodes[i], device);
            has_work |= !node_is_on(root, device);
            VECTOR_PUSH(run->g, roots, root);
        }
    }
    if (has_work) {
        struct stage stage = stage_collect(run->g, device, roots, dying_from);
        run_plan(run, &stage, find_plan(run, &stage));
    }
    for (int i = 0; i < count; i++) {
        if (device_for(run, nodes[i]) != device || node_is_on(nodes[i], device))
            continue;
        const struct view *memory = &node_unwrap(nodes[i], device)->memory;
        struct layout layout = layout_contiguous(&nodes[i]->shape);
        layout.offset = memory->layout.offset;
        node_set_memory(nodes[i], memory->buffer, &layout);
    }
}

void run_stages(struct graph_run *run, struct node *const *nodes, int count, uint64_t dying_from)
{
    unsigned done = 0;
    for (int i = 0; i < count; i++) {
        struct device *device = device_for(run, nodes[i]);
        unsigned bit = 1U << device_info(device)->index;
        if (!(done & bit) && !node_is_on(nodes[i], device)) {
            run_stage(run, device, nodes, count, dying_from);
            done |= bit;
        }
    }
}

static void realize(struct runner *runner, struct node *const *nodes, int count,
                    uint64_t dying_from)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    if (run->g->has_transfers)
        run_transfers(run, nodes, count);
    run_stages(run, nodes, count, dying_from);
}

/* Queues the read of `count` elements from `first`. The current scope holds what it gives. */
static const struct job_staging *start_read(struct graph_run *run, struct element first,
                                            int64_t count)
{
    struct device *device = first.buffer->device;
    size_t size = type_size(first.type);
    struct job_staging *staging = run_staging(run, (size_t)count * size);
    job_read(run_job(run, device), first.buffer, (uint64_t)first.offset * size, staging->bytes,
             (size_t)count * size, NULL);
    staging_attach(staging, run->request, device);
    return staging;
}

void run_read(struct graph_run *run, const struct element *elements, int count,
              union scalar *values)
{
    const struct job_staging **stagings = GRAPH_NEW(run->g, const struct job_staging *, count);
    for (int i = 0; i < count; i++)
        stagings[i] = start_read(run, elements[i], 1);
    run_check(run, request_wait(run->request, 0));
    for (int i = 0; i < count; i++)
        values[i] = scalar_load(elements[i].type, stagings[i]->bytes);
}

static struct element first_element(const struct node *node)
{
    return (struct element){node->memory.buffer, node->memory.layout.offset, node->type};
}

static void read_arrays(struct runner *runner, struct node *const *nodes, int count,
                        void *const *elements)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    const struct job_staging **stagings = GRAPH_NEW(run->g, const struct job_staging *, count);
    for (int i = 0; i < count; i++)
        if (nodes[i]->count > 0)
            stagings[i] = start_read(run, first_element(nodes[i]), nodes[i]->count);
    run_check(run, request_wait(run->request, 0));
    for (int i = 0; i < count; i++)
        if (stagings[i])
            memcpy(elements[i], stagings[i]->bytes,
                   (size_t)nodes[i]->count * type_size(nodes[i]->type));
}

static void read_scalars(struct runner *runner, struct node *const *nodes, int count,
                         union scalar *values)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    struct element *elements = GRAPH_NEW(run->g, struct element, count);
    for (int i = 0; i < count; i++)
        elements[i] = first_element(nodes[i]);
    if (!run->recorder || !recorder_begin_read(run->recorder, elements, count, values))
        run_read(run, elements, count, values);
    if (run->recorder)
        recorder_end_guard(run->recorder, values);
}

static struct seen_range recall_range(struct runner *runner, const struct buffer *buffer)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    if (!run->recorder)
        return buffer->seen;
    union scalar values[SEEN_RANGE_VALUES];
    if (!recorder_begin_recall(run->recorder, buffer, values))
        seen_range_to_values(&buffer->seen, values);
    recorder_end_guard(run->recorder, values);
    return seen_range_from_values(values);
}

static void remember_range(struct runner *runner, struct buffer *buffer,
                           const struct seen_range *range)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    buffer->seen = *range;
    if (run->recorder)
        recorder_note_remember(run->recorder, buffer, range);
}

void run_pause(struct graph_run *run)
{
    request_submit(run->request);
    task_yield();
    run_check(run, request_wait(run->request, ITERATIONS_AHEAD));
}

static void pause_between_iterations(struct runner *runner)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    if (run->recorder)
        recorder_note_pause(run->recorder);
    run_pause(run);
}

static void yield_to_others(struct runner *runner)
{
    struct graph_run *run = CONTAINER_OF(runner, struct graph_run, runner);
    run_check(run, request_yield(run->request));
}

void run_init(struct graph_run *run, struct graph *g, struct request *request)
{
    *run =
        (struct graph_run){{realize, read_scalars, recall_range, remember_range, run_host_work,
                            pause_between_iterations, yield_to_others, site_describe, read_arrays},
                           g,
                           request};
}
