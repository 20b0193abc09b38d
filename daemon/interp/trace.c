/* Tracing a whole request: its arguments going in, and its results coming out. */
#include "interp/trace.h"

#include "interp/call.h"
#include "interp/dry_trace.h"
#include "interp/globals.h"
#include "interp/statement.h"
#include "tensor/gradient/variable.h"

#include <string.h>

static struct object integers_object(struct graph *g, const struct argument *argument)
{
    struct object *items = GRAPH_NEW(g, struct object, argument->n_integers);
    for (int i = 0; i < argument->n_integers; i++)
        items[i] = object_integer(argument->integers[i]);
    return object_list(OBJECT_LIST, items, argument->n_integers);
}

/* An array, as a list of floats is once it has a name. */
static struct object reals_object(struct graph *g, const struct argument *argument)
{
    double *elements = GRAPH_NEW(g, double, argument->n_reals + 1);
    for (int i = 0; i < argument->n_reals; i++, graph_spend(g, 1))
        elements[i] = argument->reals[i];
    struct node *data = node_data(g, TYPE_F64, &(struct shape){1, {argument->n_reals}}, elements);
    struct object object = object_as_variable(g, object_tensor(tensor_of(data)));
    object.was_plain_list = true;
    return object;
}

static struct object argument_object(struct graph *g, const struct argument *argument)
{
    switch (argument->kind) {
    case ARGUMENT_VALUE:
        if (!value_is_data(argument->value))
            graph_fail(g, E_TYPE, "%s cannot be an argument",
                       value_kind_phrase(argument->value->kind));
        return object_from_value(g, argument->value);
    case ARGUMENT_BOOL:
        return object_bool(argument->scalar.i);
    case ARGUMENT_INTEGER:
        return object_integer(argument->scalar.i);
    case ARGUMENT_UNSIGNED:
        return object_integer(argument->scalar.u);
    case ARGUMENT_FLOAT:
        return object_float(argument->scalar.f);
    case ARGUMENT_STRING:
        return (struct object){.kind = OBJECT_STRING, .string = argument->text};
    case ARGUMENT_INTEGERS:
        return integers_object(g, argument);
    case ARGUMENT_REALS:
        return reals_object(g, argument);
    case ARGUMENT_NULL:
        break;
    }
    return (struct object){.kind = OBJECT_NULL};
}

static struct object argument_at(struct trace *t, const struct argument *arguments, int index)
{
    struct object object = argument_object(&t->graph, &arguments[index]);
    object.free = t->free_arguments ? t->free_arguments[index] : 0;
    return object;
}

/* A value that the text does not mention is ignored. */
static void bind_argument(struct trace *t, const struct argument *arguments, int index)
{
    const struct argument *argument = &arguments[index];
    if (!argument->name)
        graph_fail(&t->graph, E_INVALID, "a value bound for a pipeline needs a name");
    graph_spend(&t->graph, 1);
    int symbol = script_find_symbol(t->frame->script, argument->name);
    if (symbol < 0)
        return;
    struct script_variable *variable = &t->frame->variables[symbol];
    if (variable->set)
        graph_fail(&t->graph, E_INVALID, "'%s' is bound twice", argument->name);
    variable_set(t, variable, argument_at(t, arguments, index));
    variable->is_argument = true;
    if (t->graph.dry)
        dry_trace_name(t, argument->name, NULL, variable->object);
}

void trace_script(struct trace *t, struct script *script, const struct argument *arguments,
                  int count)
{
    t->frame = call_frame_new(t, script);
    for (int i = 0; i < count; i++)
        bind_argument(t, arguments, i);
    if (t->graph.dry)
        dry_trace_script(t);
    else
        trace_block(t, script->body);
}

void trace_function(struct trace *t, const struct value *function, const char *name,
                    const struct argument *arguments, int count)
{
    struct graph *g = &t->graph;
    struct object *objects = GRAPH_NEW(g, struct object, count);
    const char **names = GRAPH_NEW(g, const char *, count);
    for (int i = 0; i < count; i++) {
        if (i > 0 && names[i - 1] && !arguments[i].name)
            graph_fail(g, E_INVALID, "a positional argument follows the keyword '%s'",
                       names[i - 1]);
        objects[i] = argument_at(t, arguments, i);
        names[i] = arguments[i].name;
    }
    struct call_arguments call = {count, objects, names};
    trace_add_result(t, function ? trace_call_value(t, function, call) : trace_call(t, name, call));
}

struct node_list trace_finish(struct trace *t)
{
    struct graph *g = &t->graph;
    struct node_list nodes = {0};
    g->site = (struct site){0};
    for (int i = 0; i < t->results.count; i++)
        object_list_nodes(g, t->results.items[i].object, 0, &nodes);
    for (struct global *global = t->written; global; global = global->next_written) {
        if (global->assigned && global->variable.set) {
            global_finish(t, global);
            object_list_nodes(g, global->variable.object, 0, &nodes);
        }
    }
    return nodes;
}
