#include "interp/signature.h"

#include <string.h>

#include "lang/habits.h"
#include "proto/near_name.h"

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

static const char *keyword_advice(struct graph *g, const struct signature *signature,
                                  const char *name)
{
    const char *ours = habit_find(HABIT_KEYWORD, name);
    size_t length = ours ? strcspn(ours, "=") : 0;
    struct near_name near = {name};
    for (int i = 0; i < signature->n_params; i++) {
        const char *param = signature->names[i];
        if (ours && strncmp(param, ours, length) == 0 && !param[length])
            return graph_printf(g, "; write %s", ours);
        near_name_consider(&near, param);
    }
    return graph_printf(g, "%s", near_name_question(&near).text);
}

/* The parameter that argument `index` goes to, or -1 if it is an extra. */
static int find_param(struct graph *g, const char *function, const struct signature *signature,
                      struct call_arguments arguments, int index)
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
        graph_fail(g, E_INVALID, "%s has no parameter '%s'%s",
                   signature_text(g, function, signature), name,
                   keyword_advice(g, signature, name));
    return -1;
}

void arguments_match(struct graph *g, const char *function, const struct signature *signature,
                     struct call_arguments arguments, struct builtin_call *call)
{
    int room = signature->takes_extra || signature->takes_extra_keywords ? arguments.count : 0;
    struct object *extra = GRAPH_NEW(g, struct object, room);
    const char **extra_names = GRAPH_NEW(g, const char *, room);
    /* A C function that serves several built-ins may read a parameter that this one lacks. */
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
