/* Tracing statements other than loops. */
#include "interp/trace.h"
#include "tensor/gradient/variable.h"

enum {
    MAX_RESULTS = 1 << 16
};

struct frame *frame_new(struct trace *t, struct script *script)
{
    struct frame *frame = GRAPH_NEW(&t->graph, struct frame, 1);
    frame->script = script;
    frame->variables = GRAPH_NEW(&t->graph, struct variable, script->n_symbols);
    return frame;
}

void variable_set(struct trace *t, struct variable *variable, struct object object)
{
    variable->set = true;
    variable->object = object;
    variable->home = t->graph.scope;
    variable->is_argument = false;
}

static const char *symbol_name(const struct trace *t, int symbol)
{
    return t->frame->script->symbols[symbol].name;
}

void trace_let(struct trace *t, int symbol, struct object object)
{
    struct variable *variable = &t->frame->variables[symbol];
    if (!variable->set) {
        const struct global *hidden = globals_find(t, symbol_name(t, symbol));
        variable->born = hidden && (hidden->value || hidden->variable.set) ? NULL : t->graph.scope;
    }
    variable_set(t, variable,
                 t->frame->in_prelude ? object : object_as_variable(&t->graph, object));
}

static void assign(struct trace *t, int symbol, struct object object)
{
    struct variable *variable = &t->frame->variables[symbol];
    const char *name = symbol_name(t, symbol);
    if (variable->set && !variable->is_argument) {
        trace_let(t, symbol, object);
        return;
    }
    if (t->frame->function)
        graph_fail(&t->graph, E_INVALID,
                   "a function cannot change the name '%s'; use 'let %s = ...' and return it", name,
                   name);
    variable->set = false;
    global_assign(t, globals_find(t, name), object);
}

static void trace_assignment(struct trace *t, const struct statement *statement)
{
    struct object object = trace_expression(t, statement->value);
    struct list parts = {1, &object};
    trace_point_at(t, statement->offset);
    if (statement->n_targets > 1) {
        if (object.kind == OBJECT_RESULTS || object.kind == OBJECT_LIST)
            parts = object.list;
        if (parts.count != statement->n_targets)
            graph_fail(&t->graph, E_INVALID, "%d names need %d results, but there %s %d",
                       statement->n_targets, statement->n_targets, parts.count == 1 ? "is" : "are",
                       parts.count);
    }
    for (int i = 0; i < statement->n_targets; i++)
        (statement->kind == STATEMENT_LET ? trace_let : assign)(t, statement->targets[i],
                                                                parts.items[i]);
}

/* One field or index on the way from a name to the place that an update changes. */
struct hop {
    const struct expr *expr;
    struct object from;
    struct list indices;
};

static struct object take_hop(struct trace *t, const struct hop *hop)
{
    if (hop->expr->kind == EXPR_FIELD)
        return object_field(&t->graph, hop->from, hop->expr->text);
    return object_index(&t->graph, hop->from, hop->indices);
}

static struct object replace_hop(struct trace *t, const struct hop *hop, struct object value)
{
    trace_point_at(t, hop->expr->offset);
    if (hop->expr->kind == EXPR_FIELD)
        return object_with_field(&t->graph, hop->from, hop->expr->text, value);
    return object_with_index(&t->graph, hop->from, hop->indices, value);
}

/* `t.col[i] = v` is `t = with_field(t, "col", with_index(t.col, i, v))`. */
static void trace_update(struct trace *t, const struct statement *statement)
{
    struct object value = trace_expression(t, statement->value);
    int n_hops = 0;
    for (const struct expr *expr = statement->place; expr->base; expr = expr->base)
        n_hops++;
    struct hop *hops = GRAPH_NEW(&t->graph, struct hop, n_hops);
    const struct expr *expr = statement->place;
    for (int i = n_hops - 1; i >= 0; i--, expr = expr->base)
        hops[i].expr = expr;
    for (int i = 0; i < n_hops; i++) {
        hops[i].from = i == 0 ? trace_expression(t, expr) : take_hop(t, &hops[i - 1]);
        hops[i].indices = trace_items(t, hops[i].expr);
    }
    for (int i = n_hops - 1; i >= 0; i--)
        value = replace_hop(t, &hops[i], value);
    assign(t, statement->targets[0], value);
}

void trace_add_result(struct trace *t, struct object object)
{
    struct graph *g = &t->graph;
    if (object.kind == OBJECT_RESULTS) {
        for (int i = 0; i < object.list.count; i++)
            trace_add_result(t, object.list.items[i]);
        return;
    }
    if (t->results.count == MAX_RESULTS)
        graph_fail(g, E_LIMIT, "a pipeline returns at most %d results", MAX_RESULTS);
    struct variable result = {0};
    variable_set(t, &result, object_finish(g, object));
    struct scope *current = g->scope;
    g->scope = &g->root;
    VECTOR_PUSH(g, t->results, result);
    g->scope = current;
}

static void trace_statement(struct trace *t, const struct statement *statement)
{
    trace_point_at(t, statement->offset);
    graph_spend(&t->graph, 1);
    switch (statement->kind) {
    case STATEMENT_RESULT:
        trace_add_result(t, trace_expression(t, statement->value));
        break;
    case STATEMENT_LET:
    case STATEMENT_ASSIGN:
        trace_assignment(t, statement);
        break;
    case STATEMENT_UPDATE:
        trace_update(t, statement);
        break;
    case STATEMENT_FOR:
        trace_loop(t, statement);
        break;
    case STATEMENT_FUNCTION:
        global_define(t, globals_find(t, symbol_name(t, statement->function->symbol)),
                      statement->function);
        break;
    }
}

void trace_statements(struct trace *t, const struct statement *statements, int count)
{
    for (int i = 0; i < count; i++)
        trace_statement(t, &statements[i]);
}
