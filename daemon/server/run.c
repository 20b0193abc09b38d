/* Kernel and pipeline requests, and users' kernels. */
#include <inttypes.h>

#include "request/pipeline.h"
#include "server/describe.h"
#include "server/handlers.h"
#include "server/transfer.h"

enum {
    MAX_FETCHED_BYTES = 4 * MAX_INLINE_BYTES /* of all of a request's results */
};

static enum status read_argument(struct call *call, const Gpuc__Argument *in, struct argument *out)
{
    switch (in->value_case) {
    case GPUC__ARGUMENT__VALUE_HANDLE:
        out->kind = ARGUMENT_VALUE;
        return request_use_handle(call->request, in->handle, &out->value);
    case GPUC__ARGUMENT__VALUE_TEXT:
        out->kind = ARGUMENT_STRING;
        return call_text(call, in->text, "a string argument", &out->text);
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
    default:
        return FAIL(call->err, E_INVALID, "an argument has no value");
    }
}

static enum status read_arguments(struct call *call, const Gpuc__Run *run,
                                  struct pipeline *pipeline)
{
    struct argument *arguments = call_alloc(call, run->n_arguments, sizeof(*arguments));
    if (!arguments)
        return E_MEMORY;
    pipeline->arguments = arguments;
    pipeline->n_arguments = (int)run->n_arguments;
    for (size_t i = 0; i < run->n_arguments; i++) {
        const Gpuc__Argument *argument = run->arguments[i];
        TRY(read_argument(call, argument, &arguments[i]));
        if (argument->name.len)
            TRY(call_text(call, argument->name, "an argument's name", &arguments[i].name));
        else if (pipeline->program)
            return FAIL(call->err, E_INVALID, "binding %zu of the pipeline has no name", i);
    }
    return OK;
}

static enum status parse(struct call *call, ProtobufCBinaryData text, struct program **program)
{
    return engine_parse(&call->conn->server->engine, text.len ? (const char *)text.data : "",
                        text.len, program, call->err);
}

static enum status read_handle_target(struct call *call, uint64_t handle, struct pipeline *pipeline)
{
    struct value *value;
    TRY(request_use_handle(call->request, handle, &value));
    if (value->kind == VALUE_PREPARED)
        pipeline->program = program_ref(value->program);
    else if (value->kind == VALUE_FUNCTION || value->kind == VALUE_KERNEL)
        pipeline->function = value;
    else
        return FAIL(call->err, E_TYPE, "the handle holds %s, which cannot be run",
                    value_kind_phrase(value->kind));
    return OK;
}

/* The caller drops the reference in `pipeline->program`. */
static enum status read_pipeline(struct call *call, const Gpuc__Run *run, struct pipeline *pipeline)
{
    if (run->target_case == GPUC__RUN__TARGET_HANDLE)
        TRY(read_handle_target(call, run->handle, pipeline));
    else if (run->target_case == GPUC__RUN__TARGET_FUNCTION)
        TRY(call_text(call, run->function, "the function's name", &pipeline->function_name));
    else if (run->target_case == GPUC__RUN__TARGET_TEXT)
        TRY(parse(call, run->text, &pipeline->program));
    else
        return FAIL(call->err, E_INVALID, "the request says nothing to run");
    if (run->device.len)
        TRY(call_device(call, run->device, &pipeline->device));
    return read_arguments(call, run, pipeline);
}

static enum status execute(struct call *call, const Gpuc__Run *run, struct pipeline_output *output)
{
    struct pipeline pipeline = {
        .check = run->check, .explain = run->explain, .profile = run->profile};
    enum status status = read_pipeline(call, run, &pipeline);
    if (status == OK)
        status = request_run(call->request, &pipeline, output);
    program_unref(pipeline.program);
    TRY(status);
    if (output->n_results > MAX_RESULTS)
        return FAIL(call->err, E_LIMIT, "the request gives %d results, and the limit is %d",
                    output->n_results, MAX_RESULTS);
    if (run->n_results > (uint32_t)output->n_results)
        return FAIL(call->err, E_INVALID, "%u results were asked for, and the request gives %d",
                    run->n_results, output->n_results);
    return OK;
}

/* Even a failed request makes the handles that its client has numbered, to pass the failure on. */
static enum status make_handles(struct call *call, const Gpuc__Run *run,
                                const struct pipeline_output *output)
{
    bool failed = call->err->status != OK;
    uint32_t count = run->all_results && !failed ? (uint32_t)output->n_results : run->n_results;
    call->first_handle = run->first_result;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = run->first_result + i;
        task_share(1);
        if (handles_find(&call->conn->session.handles, id))
            return FAIL(call->err, E_HANDLE, "handle %" PRIu64 " is already in use", id);
        bool has_value = !failed && i < (uint32_t)output->n_results;
        request_set_handle(call->request, id, has_value ? output->results[i] : NULL);
        call->n_handles++;
    }
    return call->err->status;
}

static enum status describe_results(struct call *call, const Gpuc__Run *run,
                                    const struct pipeline_output *output)
{
    TRY(describe_begin(call, (size_t)output->n_results));
    uint64_t room_bytes = MAX_FETCHED_BYTES;
    for (int i = 0; i < output->n_results; i++) {
        Gpuc__Value *out = call->reply.values[i];
        task_share(1);
        TRY(describe_value(call, output->results[i], "", out));
        if (run->fetch)
            TRY(download_inline(call, output->results[i], MIN(room_bytes, MAX_INLINE_BYTES), out));
        room_bytes -= out->contents.len;
    }
    return OK;
}

static enum status report_plan(struct call *call)
{
    struct text plan = {0};
    int stage = 0;
    for (const struct step_report *step = call->steps; step; step = step->next) {
        if (step->stage != stage)
            text_printf(&plan, "stage %d on %s\n", step->stage, device_info(step->device)->name);
        stage = step->stage;
        text_printf(&plan, "  %s\n", step->description);
    }
    call->reply.plan = plan.failed ? NULL : call_copy(call, text_string(&plan));
    text_fini(&plan);
    return call->reply.plan ? OK : FAIL_MEMORY(call->err);
}

static enum status report_timings(struct call *call)
{
    const struct step_report *step;
    LL_COUNT(call->steps, step, call->reply.n_steps);
    Gpuc__Step **out = call_messages(call, call->reply.n_steps, &gpuc__step__descriptor);
    call->reply.steps = out;
    for (step = call->steps; out && step; step = step->next, out++) {
        (*out)->description = (char *)step->description;
        (*out)->device = (char *)device_info(step->device)->name;
        (*out)->start_ns = step->start_ns;
        (*out)->duration_ns = step->duration_ns;
        (*out)->bytes = step->bytes * step->runs;
        (*out)->kernel_launches = step->kernel_launches;
    }
    return out ? OK : E_MEMORY;
}

static enum status report_steps(struct call *call)
{
    if (call->message->run->explain)
        TRY(report_plan(call));
    return call->message->run->profile ? report_timings(call) : OK;
}

enum status handle_run(struct call *call, const Gpuc__Run *run)
{
    if (run->n_results > MAX_RESULTS)
        return FAIL(call->err, E_LIMIT, "a request has at most %d results", MAX_RESULTS);
    call->conn->used_devices = true;
    struct pipeline_output output = {0};
    execute(call, run, &output);
    TRY(make_handles(call, run, &output));
    if (call->message->quiet)
        return OK;
    call->steps = output.steps;
    call->conclude = report_steps;
    return describe_results(call, run, &output);
}

enum status handle_prepare(struct call *call, const Gpuc__Prepare *prepare)
{
    struct value *value = value_new(VALUE_PREPARED, 0);
    TRY(request_hold(call->request, value));
    TRY(parse(call, prepare->text, &value->program));
    return call_set_handle(call, prepare->handle, value);
}

static enum status define_kernels(struct call *call, struct user_program *program,
                                  struct device *device)
{
    TRY(request_define_kernels(call->request, program, device));
    TRY(describe_begin(call, (size_t)program->n_kernels));
    for (int i = 0; i < program->n_kernels; i++) {
        const struct user_kernel *kernel = &program->kernels[i];
        TRY(describe_kernel(call, kernel, kernel->name, call->reply.values[i]));
    }
    return OK;
}

enum status handle_build(struct call *call, const Gpuc__Program *message)
{
    struct device *device;
    TRY(call_device(call, message->device, &device));
    /* Not call_text: compilers take a comment in any encoding. */
    const char *source = message->source.len ? (const char *)message->source.data : "";
    if (strlen(source) != message->source.len)
        return FAIL(call->err, E_INVALID, "the kernel's source holds a NUL byte");
    const char **defines = call_texts(call, message->defines, message->n_defines, "a definition");
    if (!defines)
        return call->err->status;
    struct user_program *program = user_program_new(source, defines, (int)message->n_defines);
    if (!program)
        return FAIL_MEMORY(call->err);
    enum status status = define_kernels(call, program, device);
    user_program_unref(program);
    return status;
}
