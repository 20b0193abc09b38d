#include "interp/unknown.h"

#include <string.h>

#include "interp/globals.h"
#include "lang/habits.h"
#include "proto/near_name.h"

static const char *near_variable(struct trace *t, const char *name)
{
    struct near_name near = {name};
    const struct script *script = t->frame->script;
    for (int i = 0; i < script->n_symbols; i++) {
        const struct global *global = globals_find(t, script->symbols[i].name);
        graph_spend(&t->graph, 1);
        if (t->frame->variables[i].set || (global && global->variable.set))
            near_name_consider(&near, script->symbols[i].name);
    }
    if (t->names)
        names_consider(t->names, &near, NAMES_OF_DATA);
    return graph_printf(&t->graph, "%s", near_name_question(&near).text);
}

static const char *name_advice(struct trace *t, const char *name)
{
    struct graph *g = &t->graph;
    const char *ours = habit_find(HABIT_VALUE, name);
    if (ours || (ours = habit_find(HABIT_TYPE, name)))
        return graph_printf(g, "; write %s", ours);
    if (habit_is_module(name))
        return "; there are no modules, so a name stands alone, as in f32 or nan";
    if (strcmp(name, "break") == 0 || strcmp(name, "continue") == 0)
        return graph_printf(g, "; %s is a statement of its own, within a loop", name);
    const char *question = near_variable(t, name);
    if (!*question && name[0] != '_' && library_find(t->library, name))
        return graph_printf(g, "; the function is called as %s(...)", name);
    return question;
}

void fail_unknown_name(struct trace *t, const char *name)
{
    globals_check_not_lost(t, name);
    graph_fail(&t->graph, E_NOT_FOUND, "nothing is named '%s'%s", name, name_advice(t, name));
}

static const char *function_advice(struct trace *t, const char *name)
{
    struct graph *g = &t->graph;
    const char *ours = habit_find(HABIT_FUNCTION, name);
    if (ours)
        return graph_printf(g, "; write %s", ours);
    const char *type = type_from_name(name) != TYPE_NONE ? name : habit_find(HABIT_TYPE, name);
    if (type && type_is_plain(type_from_name(type)))
        return graph_printf(g, "; write cast(x, %s)", type);
    struct near_name near = {name};
    for (const struct global *global = t->globals; global; global = global->hh.next)
        if (global->assigned && !global->variable.set)
            near_name_consider(&near, global->name);
    if (t->names)
        names_consider(t->names, &near, NAMES_OF_FUNCTIONS);
    for (const struct library_function *each = NULL; (each = library_next(t->library, each));)
        near_name_consider(&near, each->name);
    return graph_printf(g, "%s", near_name_question(&near).text);
}

void fail_unknown_function(struct trace *t, const char *name)
{
    const struct global *global = globals_find(t, name);
    if (global && (global->value || global->variable.set))
        graph_fail(&t->graph, E_TYPE, "'%s' is data, not a function", name);
    globals_check_not_lost(t, name);
    graph_fail(&t->graph, E_NOT_FOUND, "no function is named '%s'%s", name,
               function_advice(t, name));
}
