#include "interp/call.h"

#include "interp/free_arguments.h"
#include "interp/globals.h"
#include "interp/stored_call.h"
#include "interp/unknown.h"
#include "interp/user_kernel_call.h"

static bool in_prelude(const struct trace *t)
{
    return t->frame && t->frame->in_prelude;
}

/* A built-in names itself in its messages, so it is given the name that the user wrote: that of the
 * operator, or of the prelude's function that calls it. */
static struct object call_builtin(struct trace *t, const struct library_function *function,
                                  struct call_arguments arguments)
{
    struct builtin builtin = *function->builtin;
    if (in_prelude(t))
        builtin.name = t->frame->function;
    else if (arguments.written_as)
        builtin.name = arguments.written_as;
    const int *counts = free_arguments_lend(&t->graph, arguments, builtin.converts_numbers);
    struct builtin_call call = {.builtin = &builtin};
    arguments_match(&t->graph, builtin.name, &function->signature, arguments, &call);
    for (int i = 0; !builtin.takes_results && i < function->signature.n_params; i++)
        if (call.args[i].kind == OBJECT_RESULTS)
            call.args[i] = object_sole(call.args[i]);
    struct object result = builtin.trace(&t->graph, &call);
    free_arguments_settle(&t->graph, arguments, counts);
    return result;
}

struct object trace_call_library(struct trace *t, const char *name, struct call_arguments arguments)
{
    const struct library_function *function = library_find(t->library, name);
    if (!function || (name[0] == '_' && (!in_prelude(t) || t->frame->model)))
        fail_unknown_function(t, name);
    struct object result;
    if (t->interceptor)
        free_arguments_lend(&t->graph, arguments, false);
    if (t->interceptor && !in_prelude(t) &&
        t->interceptor->before_call(t, name, &arguments, &result))
        return result;
    if (function->script)
        return trace_call_prelude(t, function->script, NULL, arguments);
    return call_builtin(t, function, arguments);
}

struct object trace_call_value(struct trace *t, const struct value *function,
                               struct call_arguments arguments)
{
    if (function->kind == VALUE_FUNCTION)
        return trace_call_stored(t, function->script, arguments);
    if (function->kind == VALUE_MODEL)
        return trace_call_model(t, function, arguments);
    if (function->kind != VALUE_KERNEL)
        graph_fail(&t->graph, E_TYPE, "%s cannot be called", value_kind_phrase(function->kind));
    if (t->bars_kernels)
        graph_fail(&t->graph, E_PERMISSION, KERNELS_BARRED);
    const int *counts = free_arguments_lend(&t->graph, arguments, true);
    struct object result = trace_call_kernel(&t->graph, function->kernel, arguments);
    free_arguments_settle(&t->graph, arguments, counts);
    return result;
}

const struct value *trace_user_function(const struct trace *t, const char *name)
{
    const struct global *global = frame_sees_names(t->frame) ? globals_find(t, name) : NULL;
    if (!global || !global->value || global->variable.set || value_is_data(global->value))
        return NULL;
    t->load(t->load_context, global->value); /* fails if its file is damaged */
    return global->value;
}

struct object trace_call(struct trace *t, const char *name, struct call_arguments arguments)
{
    const struct model *model = t->frame ? t->frame->model : NULL;
    struct script *own = model ? model_find_function(model, name) : NULL;
    if (own)
        return trace_call_prelude(t, own, model, arguments);
    const struct value *function = trace_user_function(t, name);
    return function ? trace_call_value(t, function, arguments)
                    : trace_call_library(t, name, arguments);
}
