#include "interp/statement.h"

#include "interp/assignment.h"
#include "interp/condition.h"
#include "interp/expression.h"
#include "interp/globals.h"
#include "interp/loop.h"

enum {
    MAX_RESULTS = 1 << 16,
    MAX_OPEN_BLOCKS = 2000, /* through calls, which bounds the stack */
};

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
    variable_set(t, &result, object_finish(g, object_spell_type(g, object)));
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
