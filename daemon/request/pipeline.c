/* Running a pipeline or a function call as a request: claim its names, trace it, queue what its
 * results need, and hand those to the request. */
#include "request/pipeline.h"

#include <stdio.h>

#include "interp/globals.h"
#include "interp/trace.h"
#include "ir/dry_run.h"
#include "request/claims.h"
#include "request/in_place.h"
#include "request/recording/iterations.h"
#include "request/recording/replay.h"
#include "request/recording/reuse.h"
#include "request/saving.h"

struct pipeline_run {
    struct trace trace;
    struct graph_run run;
    struct dry_run dry;
    const struct pipeline *pipeline;
    struct pipeline_output *output;
    struct reuse reuse;
    struct iteration_replayer iterations;
    int n_results;
    struct value **results;
};

static bool only_plans(const struct pipeline *pipeline)
{
    return pipeline->check || pipeline->explain;
}

static void load_value(void *context, struct value *value)
{
    struct graph_run *run = context;
    if (!run->g->dry)
        run_check(run, request_load(run->request, value));
    else if (value->unloaded)
        run_check(run, error_copy(request_error(run->request), &value->unloaded->damage));
}

static bool claims_names(const struct pipeline_run *r)
{
    return r->trace.written && !only_plans(r->pipeline) && !r->run.request->session->read_only;
}

/* Gives false, with nothing taken, if it had to wait for a name. */
static bool try_gather(struct pipeline_run *r)
{
    struct trace *t = &r->trace;
    const struct pipeline *pipeline = r->pipeline;
    struct request *request = r->run.request;
    const struct script *script =
        pipeline->function ? pipeline->function->script : pipeline->script;
    struct arena_mark mark = arena_mark(&t->graph.root.arena);
    globals_gather(t, &request->session->engine->names, script, pipeline->function_name,
                   !pipeline->function);
    bool writes = claims_names(r);
    const struct global *global = t->globals;
    while (global && !(global->was_claimed && request_is_held_up(request, global->name, writes)))
        global = global->hh.next;
    if (!global)
        return true;
    char name[NAME_MAX_BYTES + 1];
    snprintf(name, sizeof(name), "%s", global->name);
    globals_fini(t);
    arena_release(&t->graph.root.arena, mark);
    run_check(&r->run, request_await_names(request, &(const char *){name}, 1, writes));
    return false;
}

static void take_names(struct pipeline_run *r)
{
    struct trace *t = &r->trace;
    struct request *request = r->run.request;
    t->graph.never_yields = true; /* so that it sees and claims one state of the store */
    while (!try_gather(r))
        continue;
    /* Its jobs outlast the trace, and no one may write in place what they have yet to read. */
    for (const struct global *global = t->globals; global; global = global->hh.next)
        if (global->value)
            run_check(&r->run, request_hold(request, value_ref(global->value)));

    VECTOR(const char *) written = {0};
    for (struct global *global = t->written; global; global = global->next_written)
        VECTOR_PUSH(&t->graph, written, global->name);
    if (claims_names(r))
        run_check(&r->run, request_claim_names(request, written.items, written.count));
    t->graph.never_yields = false;
}

/* Only tracing tells whether `x[i] = v` changes a name or a temporary. */
static void check_writes(struct pipeline_run *r)
{
    for (struct global *global = r->trace.written; global; global = global->next_written)
        if (global->assigned && r->dry.doubt != DOUBT_VALUES)
            run_check(&r->run, request_check_writable(r->run.request));
}

/* The next result, or with a `name` what that is to hold. */
static void hand_over(struct pipeline_run *r, const char *name, struct value *value)
{
    struct request *request = r->run.request;
    if (r->run.recorder)
        recorder_add_value(r->run.recorder, name, value);
    if (name) {
        run_check(&r->run, request_write_name(request, name, value));
        return;
    }
    run_check(&r->run, request_hold(request, value_ref(value)));
    r->results[r->n_results++] = value;
}

static void hand_over_traced(struct pipeline_run *r)
{
    struct trace *t = &r->trace;
    r->results = run_alloc(&r->run, (size_t)t->results.count * sizeof(struct value *));
    for (int i = 0; i < t->results.count; i++) {
        graph_spend(&t->graph, 1);
        hand_over(r, NULL, object_to_value(&t->graph, t->results.items[i].object));
    }
    for (struct global *global = t->written; global; global = global->next_written) {
        graph_spend(&t->graph, 1);
        if (global->assigned)
            hand_over(r, global->name, global_value(t, global));
    }
    reuse_keep(&r->reuse, t, &r->run);
}

static void hand_over_replayed(struct pipeline_run *r)
{
    const struct replay_progress *progress = &r->reuse.progress;
    r->results =
        run_alloc(&r->run, (size_t)progress->recording->n_results * sizeof(struct value *));
    for (const struct recorded_value *value = progress->recording->values; value;
         value = value->next)
        hand_over(r, value->name, replay_value(&r->trace.graph, progress, value));
}

static void trace_pipeline(struct graph *g, void *context)
{
    struct pipeline_run *r = context;
    const struct pipeline *pipeline = r->pipeline;
    if (pipeline->script)
        trace_script(&r->trace, pipeline->script, pipeline->arguments, pipeline->n_arguments);
    else
        trace_function(&r->trace, pipeline->function, pipeline->function_name, pipeline->arguments,
                       pipeline->n_arguments);
    check_writes(r);
    struct node_list roots = trace_finish(&r->trace);
    struct patch_set *patches = patches_find(&r->run, r->trace.written, &roots);
    g->runner->realize(g->runner, roots.items, roots.count, 0);
    if (patches) {
        g->is_recorded = false;
        patches_keep(patches, &r->run);
    }
}

static void trace_dry(struct pipeline_run *r)
{
    dry_run_try(&r->trace.graph, trace_pipeline, r);
    if (r->dry.skipped.status != OK)
        r->output->skipped = run_copy_text(&r->run, error_message(&r->dry.skipped));
}

static void run_pipeline(struct graph *g, void *context)
{
    struct pipeline_run *r = context;
    take_names(r);
    if (r->pipeline->explain)
        r->output->would_replay = reuse_would_replay(&r->reuse, &r->trace, &r->run, r->pipeline);
    if (only_plans(r->pipeline)) {
        g->dry = &r->dry;
        trace_dry(r);
    } else if (reuse_replay(&r->reuse, &r->trace, &r->run, r->pipeline)) {
        hand_over_replayed(r);
    } else {
        trace_pipeline(g, r);
        hand_over_traced(r);
    }
    r->output->n_results = r->n_results;
    r->output->results = r->results;
    r->output->steps = r->run.reports;
}

enum status request_run(struct request *request, const struct pipeline *pipeline,
                        struct pipeline_output *output)
{
    struct engine *engine = request->session->engine;
    struct pipeline_run r = {
        .trace = {.library = engine->library,
                  .load = load_value,
                  .load_context = &r.run,
                  .replayer = &r.iterations.hooks,
                  .bars_kernels = request->session->bars_kernels},
        .iterations = iteration_replayer_of(&r.run),
        .pipeline = pipeline,
        .output = output,
    };
    struct graph *g = &r.trace.graph;
    *output = (struct pipeline_output){0};
    run_init(&r.run, g, request);
    r.run.reporting = pipeline->explain || pipeline->profile;
    r.run.timing = pipeline->profile;
    graph_init(g, &r.run.runner, engine->devices, pipeline->device, request_error(request));
    enum status status = graph_try(g, run_pipeline, &r);
    globals_fini(&r.trace);
    graph_fini(g);
    error_clear(&r.dry.skipped);
    return status;
}

static void build_program(struct request *request, struct user_program *program,
                          struct device *device)
{
    struct job *job = request_fill_job(
        request, device ? device : device_set_at(request->session->engine->devices, 0));
    if (!job)
        return;
    job_build(job, program);
    /* The device's thread writes into the program, so even a cancelled request waits for it. */
    request_outwait_jobs(request);
}

enum status request_define_kernels(struct request *request, struct user_program *program,
                                   struct device *device)
{
    TRY(request_error(request)->status);
    TRY(request_check_writable(request));
    if (request->session->bars_kernels)
        return FAIL(request_error(request), E_PERMISSION, KERNELS_BARRED);
    build_program(request, program, device);
    TRY(request_error(request)->status);
    if (program->n_kernels == 0)
        return FAIL(request_error(request), E_COMPILE, "the source defines no kernel");
    const char **names = request_alloc(request, (size_t)program->n_kernels * sizeof(*names));
    if (!names)
        return E_MEMORY;
    for (int i = 0; i < program->n_kernels; i++)
        names[i] = program->kernels[i].name;
    TRY(request_claim_names(request, names, program->n_kernels));
    for (int i = 0; i < program->n_kernels; i++) {
        struct value *value = value_new(VALUE_KERNEL, 0);
        TRY(request_hold(request, value));
        value->kernel = &user_program_ref(program)->kernels[i];
        TRY(request_write_name(request, names[i], value));
    }
    return OK;
}
