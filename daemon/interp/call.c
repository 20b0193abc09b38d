/* Finding the function that a call means, and matching arguments to its parameters. */
#include <string.h>

#include "interp/trace.h"

enum {
    MIN_ARGS = 6,
    MAX_LISTED_PARAMS = 40,
};

static const char *signature_text(struct graph *g, const char *function,
                                  const struct signature *signature)
{
    const char *text = "";
    for (int i = 0; i < MIN(signature->n_params, MAX_LISTED_PARAMS); i++)
        text = graph_printf(g, "%s%s%s%s", text, i ? ", " : "", signature->names[i],
                            signature->optional[i] ? "=" : "");
    bool open = signature->takes_extra || signature->takes_extra_keywords ||
                signature->n_params > MAX_LISTED_PARAMS;
    return graph_printf(g, "%s(%s%s)", function, text, open ? (*text ? ", ..." : "...") : "");
}

/* The parameter that argument `index` goes to, or -1 if it is an extra. */
static int find_param(struct graph *g, const char *function, const struct signature *signature,
                      struct arguments arguments, int index)
{
    const char *name = arguments.names ? arguments.names[index] : NULL;
    if (!name) {
        if (index >= signature->n_positional && !signature->takes_extra)
            graph_fail(g, E_INVALID, "too many arguments for %s",
                       signature_text(g, function, signature));
        return index < signature->n_positional ? index : -1;
    }
    graph_spend(g, (size_t)signature->n_params);
    for (int i = 0; i < signature->n_params; i++)
        if (strcmp(signature->names[i], name) == 0)
            return i;
    if (!signature->takes_extra_keywords)
        graph_fail(g, E_INVALID, "%s has no parameter '%s'", signature_text(g, function, signature),
                   name);
    return -1;
}

void arguments_match(struct graph *g, const char *function, const struct signature *signature,
                     struct arguments arguments, struct builtin_call *call)
{
    int room = signature->takes_extra || signature->takes_extra_keywords ? arguments.count : 0;
    struct object *extra = GRAPH_NEW(g, struct object, room);
    const char **extra_names = GRAPH_NEW(g, const char *, room);
    /* A function that serves several rows may look at an argument that this one lacks. */
    call->args = GRAPH_NEW(g, struct object, MAX(signature->n_params, MIN_ARGS));
    call->signature = signature;
    call->extra = extra;
    call->extra_names = extra_names;
    for (int i = 0; i < arguments.count; i++) {
        int param = find_param(g, function, signature, arguments, i);
        if (param < 0) {
            extra_names[call->n_extra] = arguments.names ? arguments.names[i] : NULL;
            extra[call->n_extra++] = arguments.objects[i];
        } else if (call->args[param].kind == OBJECT_ABSENT) {
            call->args[param] = arguments.objects[i];
        } else {
            graph_fail(g, E_INVALID, "%s was given '%s' twice", function, signature->names[param]);
        }
    }
    for (int i = 0; i < signature->n_params; i++)
        if (call->args[i].kind == OBJECT_ABSENT && !signature->optional[i])
            graph_fail(g, E_INVALID, "%s needs the argument '%s'",
                       signature_text(g, function, signature), signature->names[i]);
}

struct object call_argument(const struct builtin_call *call, const char *name)
{
    for (int i = 0; i < call->signature->n_params; i++)
        if (strcmp(call->signature->names[i], name) == 0)
            return call->args[i];
    return (struct object){OBJECT_ABSENT};
}

static noreturn void fail_unknown(struct trace *t, const char *name)
{
    struct graph *g = &t->graph;
    const struct global *global = globals_find(t, name);
    if (global && (global->value || global->variable.set))
        graph_fail(g, E_TYPE, "'%s' is data, not a function", name);
    globals_check_not_lost(t, name);
    const char *similar = library_suggest(t->library, name);
    if (similar)
        graph_fail(g, E_NOT_FOUND, "no function is named '%s'; did you mean '%s'?", name, similar);
    graph_fail(g, E_NOT_FOUND, "no function is named '%s'", name);
}

static bool in_prelude(const struct trace *t)
{
    return t->frame && t->frame->in_prelude;
}

struct object trace_call_library(struct trace *t, const char *name, struct arguments arguments)
{
    const struct library_function *function = library_find(t->library, name);
    if (!function || (name[0] == '_' && !in_prelude(t)))
        fail_unknown(t, name);
    struct object result;
    if (t->interceptor && !in_prelude(t) && t->interceptor->intercept(t, name, &arguments, &result))
        return result;
    if (function->script)
        return trace_call_stored(t, function->script, true, arguments);
    struct builtin_call call = {.builtin = function->builtin};
    arguments_match(&t->graph, name, &function->signature, arguments, &call);
    return function->builtin->trace(&t->graph, &call);
}

struct object trace_call_value(struct trace *t, const struct value *function,
                               struct arguments arguments)
{
    if (function->kind == VALUE_FUNCTION)
        return trace_call_stored(t, function->script, false, arguments);
    if (function->kind != VALUE_KERNEL)
        graph_fail(&t->graph, E_TYPE, "%s cannot be called", value_kind_phrase(function->kind));
    if (t->bars_kernels)
        graph_fail(&t->graph, E_PERMISSION, KERNELS_BARRED);
    return user_kernel_call(&t->graph, function->kernel, arguments.objects, arguments.names,
                            arguments.count);
}

const struct value *trace_user_function(const struct trace *t, const char *name)
{
    const struct global *global = in_prelude(t) ? NULL : globals_find(t, name);
    if (!global || !global->value || global->variable.set || value_array_count(global->value) > 0)
        return NULL;
    t->graph.runner->load(t->graph.runner, global->value); /* it may be unreadable */
    return global->value;
}

struct object trace_call(struct trace *t, const char *name, struct arguments arguments)
{
    const struct value *function = trace_user_function(t, name);
    return function ? trace_call_value(t, function, arguments)
                    : trace_call_library(t, name, arguments);
}
