/* Kernel and pipeline requests, and users' kernels. */
#include <inttypes.h>

#include "request/batch/queue.h"
#include "server/describe.h"
#include "server/handlers.h"
#include "server/transfer.h"

enum {
    MAX_FETCHED_BYTES = 4 * MAX_INLINE_BYTES /* of all of a request's results */
};

static enum status read_argument(struct rpc *rpc, const Gpuc__Argument *in, struct argument *out)
{
    switch (in->value_case) {
    case GPUC__ARGUMENT__VALUE_HANDLE:
        out->kind = ARGUMENT_VALUE;
        return request_use_handle(rpc->request, in->handle, &out->value);
    case GPUC__ARGUMENT__VALUE_TEXT:
        out->kind = ARGUMENT_STRING;
        return rpc_text(rpc, in->text, "a string argument", &out->text);
    case GPUC__ARGUMENT__VALUE_INTEGER:
        *out = (struct argument){.kind = ARGUMENT_INTEGER, .scalar.i = in->integer};
        return OK;
    case GPUC__ARGUMENT__VALUE_UNSIGNED_INTEGER:
        *out = (struct argument){.kind = ARGUMENT_UNSIGNED, .scalar.u = in->unsigned_integer};
        return OK;
    case GPUC__ARGUMENT__VALUE_REAL:
        *out = (struct argument){.kind = ARGUMENT_FLOAT, .scalar.f = in->real};
        return OK;
    case GPUC__ARGUMENT__VALUE_BOOLEAN:
        *out = (struct argument){.kind = ARGUMENT_BOOL, .scalar.i = in->boolean != 0};
        return OK;
    case GPUC__ARGUMENT__VALUE_NULL:
        out->kind = ARGUMENT_NULL;
        return OK;
    case GPUC__ARGUMENT__VALUE_INTEGERS:
        *out = (struct argument){.kind = ARGUMENT_INTEGERS,
                                 .n_integers = (int)in->integers->n_items,
                                 .integers = in->integers->items};
        return OK;
    case GPUC__ARGUMENT__VALUE_REALS:
        *out = (struct argument){
            .kind = ARGUMENT_REALS, .n_reals = (int)in->reals->n_items, .reals = in->reals->items};
        return OK;
    default:
        return FAIL(rpc->err, E_INVALID, "an argument has no value");
    }
}

static enum status read_arguments(struct rpc *rpc, const Gpuc__Run *run, struct pipeline *pipeline)
{
    struct argument *arguments = rpc_alloc(rpc, run->n_arguments, sizeof(*arguments));
    if (!arguments)
        return E_MEMORY;
    pipeline->arguments = arguments;
    pipeline->n_arguments = (int)run->n_arguments;
    for (size_t i = 0; i < run->n_arguments; i++) {
        const Gpuc__Argument *argument = run->arguments[i];
        TRY(read_argument(rpc, argument, &arguments[i]));
        if (argument->name.len)
            TRY(rpc_text(rpc, argument->name, "an argument's name", &arguments[i].name));
        else if (pipeline->script)
            return FAIL(rpc->err, E_INVALID, "binding %zu of the pipeline has no name", i);
    }
    return OK;
}

static enum status parse(struct rpc *rpc, ProtobufCBinaryData text, struct script **script)
{
    return engine_parse(&rpc->conn->server->engine, text.len ? (const char *)text.data : "",
                        text.len, script, rpc->err);
}

static enum status read_handle_target(struct rpc *rpc, uint64_t handle, struct pipeline *pipeline)
{
    struct value *value;
    TRY(request_use_handle(rpc->request, handle, &value));
    if (value->kind == VALUE_PREPARED)
        pipeline->script = script_ref(value->script);
    else if (value->kind == VALUE_FUNCTION || value->kind == VALUE_KERNEL || value->model)
        pipeline->function = value;
    else
        return FAIL(rpc->err, E_TYPE, "the handle holds %s, which cannot be run",
                    value_kind_phrase(value->kind));
    return OK;
}

/* The caller drops the reference in `pipeline->script`. */
static enum status read_pipeline(struct rpc *rpc, const Gpuc__Run *run, struct pipeline *pipeline)
{
    if (run->target_case == GPUC__RUN__TARGET_HANDLE)
        TRY(read_handle_target(rpc, run->handle, pipeline));
    else if (run->target_case == GPUC__RUN__TARGET_FUNCTION)
        TRY(rpc_text(rpc, run->function, "the function's name", &pipeline->function_name));
    else if (run->target_case == GPUC__RUN__TARGET_TEXT)
        TRY(parse(rpc, run->text, &pipeline->script));
    else
        return FAIL(rpc->err, E_INVALID, "the request says nothing to run");
    if (run->device.len)
        TRY(rpc_device(rpc, run->device, &pipeline->device));
    return read_arguments(rpc, run, pipeline);
}

static enum status execute(struct rpc *rpc, const Gpuc__Run *run, struct pipeline_output *output)
{
    struct pipeline pipeline = {
        .check = run->check, .explain = run->explain, .profile = run->profile};
    enum status status = read_pipeline(rpc, run, &pipeline);
    if (status == OK)
        status = request_run_batched(rpc->request, &pipeline, output);
    script_unref(pipeline.script);
    TRY(status);
    if (output->n_results > MAX_RESULTS)
        return FAIL(rpc->err, E_LIMIT, "the request gives %d results, and the limit is %d",
                    output->n_results, MAX_RESULTS);
    if (run->n_results > (uint32_t)output->n_results)
        return FAIL(rpc->err, E_INVALID, "%u results were asked for, and the request gives %d",
                    run->n_results, output->n_results);
    return OK;
}

/* Even a failed request makes the handles that its client has numbered, to pass the failure on. */
static enum status make_handles(struct rpc *rpc, const Gpuc__Run *run,
                                const struct pipeline_output *output)
{
    bool failed = rpc->err->status != OK;
    uint32_t count = run->all_results && !failed ? (uint32_t)output->n_results : run->n_results;
    rpc->first_handle = run->first_result;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = run->first_result + i;
        task_share(1);
        if (handles_find(&rpc->conn->session.handles, id))
            return FAIL(rpc->err, E_HANDLE, "handle %" PRIu64 " is already in use", id);
        bool has_value = !failed && i < (uint32_t)output->n_results;
        request_set_handle(rpc->request, id, has_value ? output->results[i] : NULL);
        rpc->n_handles++;
    }
    return rpc->err->status;
}

static enum status describe_results(struct rpc *rpc, const Gpuc__Run *run,
                                    const struct pipeline_output *output)
{
    TRY(describe_begin(rpc, (size_t)output->n_results));
    uint64_t room_bytes = MAX_FETCHED_BYTES;
    for (int i = 0; i < output->n_results; i++) {
        Gpuc__Value *out = rpc->reply.values[i];
        task_share(1);
        TRY(describe_value(rpc, output->results[i], "", out));
        if (run->fetch)
            TRY(download_inline(rpc, output->results[i], MIN(room_bytes, MAX_INLINE_BYTES), out));
        room_bytes -= out->contents.len;
    }
    return OK;
}

static const char *tier_word(const struct step_report *step)
{
    static const char *const words[] = {
        [TIER_NONE] = "", [TIER_FUSED] = "fused", [TIER_GENERAL] = "general"};
    return step->changed_tier ? "both" : words[step->tier];
}

static enum status report_plan(struct rpc *rpc)
{
    struct text plan = {0};
    int stage = 0, number = 0;
    for (const struct step_report *step = rpc->steps; step; step = step->next) {
        if (step->stage != stage)
            text_printf(&plan, "stage %d on %s%s%s\n", step->stage, device_info(step->device)->name,
                        step->place ? ", for " : "", step->place ? step->place : "");
        stage = step->stage;
        text_printf(&plan, "%3d. %s", ++number, step->description);
        if (step->tier != TIER_NONE)
            text_printf(&plan, " [%s]", tier_word(step));
        text_printf(&plan, "\n%s", step->arrays);
    }
    if (rpc->skipped)
        text_printf(&plan, "some steps depend on the data and are left out; with estimates, %s\n",
                    rpc->skipped);
    if (rpc->would_replay)
        text_printf(&plan, "recorded: this request would be replayed, not traced\n");
    rpc->reply.plan = plan.failed ? NULL : rpc_copy(rpc, text_string(&plan));
    text_fini(&plan);
    return rpc->reply.plan ? OK : FAIL_MEMORY(rpc->err);
}

static enum status report_timings(struct rpc *rpc)
{
    const struct step_report *step;
    LL_COUNT(rpc->steps, step, rpc->reply.n_steps);
    Gpuc__Step **out = rpc_messages(rpc, rpc->reply.n_steps, &gpuc__step__descriptor);
    rpc->reply.steps = out;
    for (step = rpc->steps; out && step; step = step->next, out++) {
        (*out)->description = (char *)step->description;
        (*out)->device = (char *)device_info(step->device)->name;
        (*out)->start_ns = step->start_ns;
        (*out)->duration_ns = step->duration_ns;
        (*out)->bytes = step->bytes * step->runs;
        (*out)->kernel_launches = step->kernel_launches;
        (*out)->tier = (char *)tier_word(step);
    }
    return out ? OK : E_MEMORY;
}

static enum status report_steps(struct rpc *rpc)
{
    if (rpc->message->run->explain)
        TRY(report_plan(rpc));
    return rpc->message->run->profile ? report_timings(rpc) : OK;
}

enum status handle_run(struct rpc *rpc, const Gpuc__Run *run)
{
    if (run->n_results > MAX_RESULTS)
        return FAIL(rpc->err, E_LIMIT, "a request has at most %d results", MAX_RESULTS);
    rpc->conn->used_devices = true;
    struct pipeline_output output = {0};
    execute(rpc, run, &output);
    TRY(make_handles(rpc, run, &output));
    if (rpc->message->quiet)
        return OK;
    rpc->steps = output.steps;
    rpc->would_replay = output.would_replay;
    rpc->skipped = output.skipped;
    rpc->conclude = report_steps;
    return describe_results(rpc, run, &output);
}

enum status handle_prepare(struct rpc *rpc, const Gpuc__Prepare *prepare)
{
    struct value *value = value_new(VALUE_PREPARED, 0);
    TRY(request_hold(rpc->request, value));
    TRY(parse(rpc, prepare->text, &value->script));
    return rpc_set_handle(rpc, prepare->handle, value);
}

static enum status define_kernels(struct rpc *rpc, struct user_program *program,
                                  struct device *device)
{
    TRY(request_define_kernels(rpc->request, program, device));
    TRY(describe_begin(rpc, (size_t)program->n_kernels));
    for (int i = 0; i < program->n_kernels; i++) {
        const struct user_kernel *kernel = &program->kernels[i];
        TRY(describe_kernel(rpc, kernel, kernel->name, rpc->reply.values[i]));
    }
    return OK;
}

enum status handle_build(struct rpc *rpc, const Gpuc__Program *message)
{
    struct device *device;
    TRY(rpc_device(rpc, message->device, &device));
    /* Not rpc_text: compilers take a comment in any encoding. */
    const char *source = message->source.len ? (const char *)message->source.data : "";
    if (strlen(source) != message->source.len)
        return FAIL(rpc->err, E_INVALID, "the kernel's source holds a NUL byte");
    const char **defines = rpc_texts(rpc, message->defines, message->n_defines, "a definition");
    if (!defines)
        return rpc->err->status;
    struct user_program *program = user_program_new(source, defines, (int)message->n_defines);
    if (!program)
        return FAIL_MEMORY(rpc->err);
    enum status status = define_kernels(rpc, program, device);
    user_program_unref(program);
    return status;
}
