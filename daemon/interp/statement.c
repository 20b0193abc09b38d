#include "interp/statement.h"

#include "interp/condition.h"
#include "interp/expression.h"
#include "interp/globals.h"
#include "interp/loop.h"
#include "tensor/columns.h"
#include "tensor/gradient/variable.h"
#include "tensor/index/index.h"

enum {
    MAX_RESULTS = 1 << 16,
    MAX_OPEN_BLOCKS = 2000, /* through calls, which bounds the stack */
};

void trace_let(struct trace *t, int symbol, struct object object)
{
    struct script_variable *variable = &t->frame->variables[symbol];
    if (!variable->set) {
        const struct global *hidden = globals_find(t, trace_symbol_name(t, symbol));
        variable->declared_in =
            hidden && (hidden->value || hidden->variable.set) ? NULL : t->graph.scope;
    }
    variable_set(t, variable,
                 t->frame->in_prelude ? object : object_as_variable(&t->graph, object));
}

/* A type leaves the request as its name, which also serves as a type. */
static struct object spell_type(struct graph *g, struct object object)
{
    if (object.kind != OBJECT_TYPE)
        return object;
    return (struct object){OBJECT_STRING,
                           .string = graph_printf(g, "%s", dtype_name(object.dtype).text)};
}

static void assign(struct trace *t, int symbol, struct object object)
{
    struct script_variable *variable = &t->frame->variables[symbol];
    const char *name = trace_symbol_name(t, symbol);
    if (variable->set && !variable->is_argument) {
        trace_let(t, symbol, object);
        return;
    }
    if (t->frame->function)
        graph_fail(
            &t->graph, E_INVALID,
            "a function cannot change the name '%s'; use 'let %s = ...' and make that its result",
            name, name);
    variable->set = false;
    global_assign(t, globals_find(t, name), spell_type(&t->graph, object));
}

static void trace_assignment(struct trace *t, const struct statement *statement)
{
    struct object object = trace_operand(t, statement->value);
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
struct accessor {
    const struct expr *expr;
    struct object from;
    struct list indices;
};

static struct object read_accessor(struct trace *t, const struct accessor *accessor)
{
    if (accessor->expr->kind == EXPR_FIELD)
        return object_field(&t->graph, accessor->from, accessor->expr->text);
    return object_index(&t->graph, accessor->from, accessor->indices);
}

static struct object write_accessor(struct trace *t, const struct accessor *accessor,
                                    struct object value)
{
    trace_point_at(t, accessor->expr->offset);
    if (accessor->expr->kind == EXPR_FIELD)
        return object_with_field(&t->graph, accessor->from, accessor->expr->text, value);
    return object_with_index(&t->graph, accessor->from, accessor->indices, value);
}

/* `t.col[i] = v` is `t = with_field(t, "col", with_index(t.col, i, v))`. */
static void trace_update(struct trace *t, const struct statement *statement)
{
    struct object value = trace_expression(t, statement->value);
    int n_accessors = 0;
    for (const struct expr *expr = statement->place; expr->base; expr = expr->base)
        n_accessors++;
    struct accessor *accessors = GRAPH_NEW(&t->graph, struct accessor, n_accessors);
    const struct expr *expr = statement->place;
    for (int i = n_accessors - 1; i >= 0; i--, expr = expr->base)
        accessors[i].expr = expr;
    for (int i = 0; i < n_accessors; i++) {
        accessors[i].from =
            i == 0 ? trace_expression(t, expr) : read_accessor(t, &accessors[i - 1]);
        accessors[i].indices = trace_items(t, accessors[i].expr);
    }
    for (int i = n_accessors - 1; i >= 0; i--)
        value = write_accessor(t, &accessors[i], value);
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
    struct script_variable result = {0};
    variable_set(t, &result, object_finish(g, spell_type(g, object)));
    struct scope *current = g->scope;
    g->scope = &g->root;
    VECTOR_PUSH(g, t->results, result);
    g->scope = current;
}

static enum flow trace_jump(struct trace *t, const struct statement *jump)
{
    if (!jump->value || !trace_has_name(t, jump->value->symbol))
        return jump->kind == STATEMENT_BREAK ? FLOW_BREAK : FLOW_CONTINUE;
    trace_add_result(t, trace_expression(t, jump->value));
    return FLOW_ON;
}

static enum flow trace_statement(struct trace *t, const struct statement *statement)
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
    case STATEMENT_WHILE:
        trace_loop(t, statement);
        break;
    case STATEMENT_IF:
        return trace_block(t, choose_branch(t, statement));
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE:
        return trace_jump(t, statement);
    case STATEMENT_FUNCTION:
        global_define(t, globals_find(t, trace_symbol_name(t, statement->function->symbol)),
                      statement->function);
        break;
    }
    return FLOW_ON;
}

enum flow trace_block(struct trace *t, struct statement_block block)
{
    if (++t->n_open_blocks > MAX_OPEN_BLOCKS)
        graph_fail(&t->graph, E_LIMIT,
                   "calls and blocks nest more than %d deep; does a function call itself?",
                   MAX_OPEN_BLOCKS);
    enum flow flow = FLOW_ON;
    for (int i = 0; i < block.n_statements && flow == FLOW_ON; i++)
        flow = trace_statement(t, &block.statements[i]);
    t->n_open_blocks--;
    return flow;
}

struct object trace_block_result(struct trace *t, struct statement_block block)
{
    for (;;) {
        const struct statement *last = &block.statements[--block.n_statements];
        trace_block(t, block);
        if (last->kind == STATEMENT_RESULT)
            return trace_expression(t, last->value);
        block = choose_branch(t, last);
    }
}
