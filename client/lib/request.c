/* Kernel and pipeline requests, and users' kernels. */
#include <stdlib.h>

#include "connection.h"
#include "handles.h"
#include "listing.h"

static const uint64_t KNOWN_FLAGS = GPUC_FETCH | GPUC_CHECK | GPUC_EXPLAIN | GPUC_PROFILE;

/* An argument's message, and those that it may point to. */
struct encoded_arg {
    Gpuc__Argument message;
    Gpuc__Empty null;
    Gpuc__Integers integers;
    Gpuc__Reals reals;
};

static gpuc_status encode_arg(const gpuc_arg *arg, struct encoded_arg *encoded, gpuc_error *err)
{
    *encoded = (struct encoded_arg){GPUC__ARGUMENT__INIT, GPUC__EMPTY__INIT, GPUC__INTEGERS__INIT,
                                    GPUC__REALS__INIT};
    Gpuc__Argument *out = &encoded->message;
    out->name = wire_text(arg->name);
    switch (arg->kind) {
    case GPUC_ARG_HANDLE:
        out->value_case = GPUC__ARGUMENT__VALUE_HANDLE;
        out->handle = arg->as.handle;
        return GPUC_OK;
    case GPUC_ARG_INT:
        out->value_case = GPUC__ARGUMENT__VALUE_INTEGER;
        out->integer = arg->as.integer;
        return GPUC_OK;
    case GPUC_ARG_UINT:
        out->value_case = GPUC__ARGUMENT__VALUE_UNSIGNED_INTEGER;
        out->unsigned_integer = arg->as.unsigned_integer;
        return GPUC_OK;
    case GPUC_ARG_FLOAT:
        out->value_case = GPUC__ARGUMENT__VALUE_REAL;
        out->real = arg->as.real;
        return GPUC_OK;
    case GPUC_ARG_BOOL:
        out->value_case = GPUC__ARGUMENT__VALUE_BOOLEAN;
        out->boolean = arg->as.boolean;
        return GPUC_OK;
    case GPUC_ARG_STRING:
        REQUIRE(err, arg->as.string);
        out->value_case = GPUC__ARGUMENT__VALUE_TEXT;
        out->text = wire_text(arg->as.string);
        return GPUC_OK;
    case GPUC_ARG_NULL:
        out->value_case = GPUC__ARGUMENT__VALUE_NULL;
        out->null = &encoded->null;
        return GPUC_OK;
    case GPUC_ARG_INTS:
        if (arg->as.integers.count)
            REQUIRE(err, arg->as.integers.items);
        out->value_case = GPUC__ARGUMENT__VALUE_INTEGERS;
        out->integers = &encoded->integers;
        out->integers->items = (int64_t *)arg->as.integers.items;
        out->integers->n_items = arg->as.integers.count;
        return GPUC_OK;
    case GPUC_ARG_FLOATS:
        if (arg->as.reals.count)
            REQUIRE(err, arg->as.reals.items);
        out->value_case = GPUC__ARGUMENT__VALUE_REALS;
        out->reals = &encoded->reals;
        out->reals->items = (double *)arg->as.reals.items;
        out->reals->n_items = arg->as.reals.count;
        return GPUC_OK;
    }
    return FAIL(err, GPUC_E_INVALID, "%d is no kind of argument", arg->kind);
}

/* The caller frees run->arguments, whatever happens. */
static gpuc_status encode_args(const gpuc_request *request, Gpuc__Run *run, gpuc_error *err)
{
    if (request->n_args == 0)
        return GPUC_OK;
    REQUIRE(err, request->args);
    run->arguments = calloc(request->n_args, sizeof(void *) + sizeof(struct encoded_arg));
    if (!run->arguments)
        return FAIL_MEMORY(err);
    run->n_arguments = request->n_args;
    struct encoded_arg *arguments = (struct encoded_arg *)(run->arguments + request->n_args);
    for (size_t i = 0; i < request->n_args; i++) {
        run->arguments[i] = &arguments[i].message;
        TRY(encode_arg(&request->args[i], &arguments[i], err));
    }
    return GPUC_OK;
}

static gpuc_status encode_target(const gpuc_request *request, Gpuc__Run *run, gpuc_error *err)
{
    if (!!request->function + !!request->text + !!request->handle != 1)
        return FAIL(err, GPUC_E_INVALID, "a request needs one of `function`, `text` and `handle`");
    if (request->function) {
        run->target_case = GPUC__RUN__TARGET_FUNCTION;
        run->function = wire_text(request->function);
    } else if (request->text) {
        run->target_case = GPUC__RUN__TARGET_TEXT;
        run->text = wire_text(request->text);
    } else {
        run->target_case = GPUC__RUN__TARGET_HANDLE;
        run->handle = request->handle;
    }
    return GPUC_OK;
}

/* `run` already says which results are kept. */
static gpuc_status send_run(gpuc_connection *conn, const gpuc_request *request, Gpuc__Run *run,
                            gpuc_job **job, gpuc_error *err)
{
    REQUIRE(err, conn);
    REQUIRE(err, request);
    gpuc_request ours;
    TRY(options_read(&ours, sizeof(ours), request, err));
    if (ours.flags & ~KNOWN_FLAGS)
        return FAIL(err, GPUC_E_UNSUPPORTED, "a flag is set that this libgpuc does not know");
    TRY(encode_target(&ours, run, err));
    run->device = wire_text(ours.device ? ours.device : conn->device);
    run->first_result = handles_new(conn, job ? MAX_RESULTS : run->n_results);
    run->fetch = job && ours.flags & GPUC_FETCH;
    run->check = !!(ours.flags & GPUC_CHECK);
    run->explain = !!(ours.flags & GPUC_EXPLAIN);
    run->profile = !!(ours.flags & GPUC_PROFILE);
    gpuc_status status = encode_args(&ours, run, err);
    Gpuc__Request message = REQUEST(RUN, run, run);
    message.timeout_ms = ours.timeout_ms;
    if (status == GPUC_OK)
        status = connection_send(conn, &message, NO_FD, job, err);
    free(run->arguments);
    return status;
}

gpuc_status gpuc_queue(gpuc_connection *conn, const gpuc_request *request, gpuc_handle *results,
                       size_t n_results, gpuc_error *err)
{
    if (n_results)
        REQUIRE(err, results);
    if (n_results > MAX_RESULTS)
        return FAIL(err, GPUC_E_LIMIT, "a request has at most %d results", MAX_RESULTS);
    Gpuc__Run run = GPUC__RUN__INIT;
    run.n_results = (uint32_t)n_results;
    gpuc_status status = send_run(conn, request, &run, NULL, err);
    for (size_t i = 0; i < n_results; i++)
        results[i] = status == GPUC_OK ? run.first_result + i : 0;
    return status;
}

gpuc_status gpuc_submit(gpuc_connection *conn, const gpuc_request *request, gpuc_job **job,
                        gpuc_error *err)
{
    REQUIRE(err, job);
    *job = NULL;
    Gpuc__Run run = GPUC__RUN__INIT;
    run.all_results = true;
    TRY(send_run(conn, request, &run, job, err));
    (*job)->first_result = run.first_result;
    return GPUC_OK;
}

gpuc_status gpuc_run(gpuc_connection *conn, const gpuc_request *request, gpuc_job **job,
                     gpuc_error *err)
{
    gpuc_job *sent;
    gpuc_status status = gpuc_submit(conn, request, &sent, err);
    if (status == GPUC_OK)
        status = connection_finish(sent, err);
    if (job)
        *job = status == GPUC_OK ? sent : NULL;
    if (!job || status != GPUC_OK)
        gpuc_job_free(sent);
    return status;
}

gpuc_status gpuc_prepare(gpuc_connection *conn, const char *text, gpuc_handle *handle,
                         gpuc_error *err)
{
    REQUIRE(err, handle);
    *handle = 0;
    REQUIRE(err, conn);
    REQUIRE(err, text);
    Gpuc__Prepare prepare = GPUC__PREPARE__INIT;
    prepare.text = wire_text(text);
    prepare.handle = handles_new(conn, 1);
    TRY(connection_call(conn, &REQUEST(PREPARE, prepare, &prepare), NULL, err));
    *handle = prepare.handle;
    return GPUC_OK;
}

gpuc_status gpuc_kernel_register(gpuc_connection *conn, const char *source,
                                 const gpuc_kernel_options *options, gpuc_value **kernels,
                                 size_t *n_kernels, gpuc_error *err)
{
    listing_clear(kernels, n_kernels);
    REQUIRE(err, conn);
    REQUIRE(err, source);
    gpuc_kernel_options ours;
    TRY(options_read(&ours, sizeof(ours), options, err));
    if (ours.n_defines)
        REQUIRE(err, ours.defines);
    Gpuc__Program program = GPUC__PROGRAM__INIT;
    program.source = wire_text(source);
    program.device = wire_text(conn->device);
    program.n_defines = ours.n_defines;
    program.defines = wire_texts(ours.defines, ours.n_defines);
    if (!program.defines)
        return FAIL_MEMORY(err);
    gpuc_status status =
        listing_call(conn, &REQUEST(BUILD, build, &program), kernels, n_kernels, err);
    free(program.defines);
    return status;
}
