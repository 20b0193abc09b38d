#include "interp/loop.h"

#include "interp/assignment.h"
#include "interp/condition.h"
#include "interp/dry_loop.h"
#include "interp/expression.h"
#include "interp/globals.h"
#include "interp/mentions_grad.h"
#include "interp/statement.h"
#include "tensor/carry.h"
#include "tensor/convert.h"
#include "tensor/gradient/variable.h"

/* A `while` has the largest count. */
struct loop_range {
    int64_t start, step;
    uint64_t count;
};

static struct loop_range trace_range(struct trace *t, const struct expr *expr)
{
    struct graph *g = &t->graph;
    struct list list = trace_items(t, expr);
    int64_t bounds[3] = {0, 0, 1};
    for (int i = 0; i < list.count; i++)
        bounds[list.count == 1 ? 1 : i] = object_to_integer(g, list.items[i], "range's argument");
    wide_int span = (wide_int)bounds[1] - bounds[0], step = bounds[2];
    if (step == 0)
        graph_fail(g, E_INVALID, "range's step cannot be 0");
    wide_int count = (span + step - (step > 0 ? 1 : -1)) / step;
    return (struct loop_range){bounds[0], bounds[2], (uint64_t)MAX(count, 0)};
}

static struct object index_at(struct loop_range range, uint64_t iteration)
{
    return object_integer(range.start + (wide_int)iteration * range.step);
}

/* Gives whether the loop goes on. */
static bool trace_iteration(struct trace *t, const struct statement *loop, struct object index)
{
    if (loop->kind == STATEMENT_FOR)
        trace_let(t, loop->targets[0], index);
    else if (!while_condition_holds(t, loop))
        return false;
    enum flow flow = trace_block(t, loop->body);
    trace_point_at(t, loop->offset);
    return flow != FLOW_BREAK;
}

/* What outlives an iteration. */
struct loop_carried {
    VECTOR(struct script_variable *) variables;
    int first_result; /* the first of the request's results that the iteration added */
};

static struct loop_carried find_carried(struct trace *t, int first_result, bool is_repeated)
{
    struct graph *g = &t->graph;
    struct loop_carried carried = {.first_result = first_result};
    graph_spend(g, (size_t)t->frame->script->n_symbols);
    for (int i = 0; i < t->frame->script->n_symbols; i++) {
        struct script_variable *variable = &t->frame->variables[i];
        if (variable->declared_in == g->scope &&
            (is_repeated || !t->frame->script->symbols[i].escapes))
            *variable = (struct script_variable){0};
        if (variable->set && variable->owner == g->scope)
            VECTOR_PUSH(g, carried.variables, variable);
    }
    for (struct global *global = t->written; global; global = global->next_written)
        if (global->variable.set && global->variable.owner == g->scope)
            VECTOR_PUSH(g, carried.variables, &global->variable);
    return carried;
}

/* Realizes the variables and the results, and gives the nodes of the variables alone. */
static struct node_list realize_carried(struct trace *t, const struct loop_carried *carried)
{
    struct graph *g = &t->graph;
    struct node_list nodes = {0};
    for (int i = 0; i < carried->variables.count; i++)
        object_list_nodes(g, carried->variables.items[i]->object, g->scope->first_id, &nodes);
    struct node_list of_variables = nodes;
    for (int i = carried->first_result; i < t->results.count; i++)
        if (t->results.items[i].owner == g->scope)
            object_list_nodes(g, t->results.items[i].object, 0, &nodes);
    g->runner->realize(g->runner, nodes.items, nodes.count, g->scope->first_id);
    return of_variables;
}

static void carry(struct trace *t, struct script_variable *variable, struct scope_carry *move)
{
    variable->object = object_carry(&t->graph, variable->object, move);
    if (variable->declared_in == variable->owner)
        variable->declared_in = t->graph.scope;
    variable->owner = t->graph.scope;
    variable->column_room = 0;
}

/* Ends the current iteration, and goes on in `outer`, or in a new scope if that is NULL. It is
 * repeated if another is sure to follow that makes the same temporaries. */
static void end_iteration(struct trace *t, struct scope *outer, int first_result, bool is_repeated)
{
    struct graph *g = &t->graph;
    struct scope *iteration = g->scope;
    struct loop_carried carried = find_carried(t, first_result, is_repeated);
    struct node_list nodes = realize_carried(t, &carried);

    g->scope = &g->root;
    struct scope_carry of_results = {0};
    for (int i = carried.first_result; i < t->results.count; i++)
        if (t->results.items[i].owner == iteration)
            carry(t, &t->results.items[i], &of_results);
    g->scope = outer ? outer : scope_new(g);
    struct scope_carry of_variables = {iteration->first_id};
    for (int i = 0; i < carried.variables.count; i++)
        carry(t, carried.variables.items[i], &of_variables);
    if (g->differentiates)
        histories_record(g, nodes, &of_variables);
    scope_free(g, iteration);
    g->runner->pause(g->runner);
}

static void trace_in_scopes(struct trace *t, const struct statement *loop, struct loop_range range,
                            uint64_t first)
{
    struct graph *g = &t->graph;
    struct scope *outer = g->scope;
    uint64_t last = range.count - 1;
    if (first < last)
        g->scope = scope_new(g);
    struct loop_memory *memory = NULL;
    bool goes_on = true;
    for (uint64_t iteration = first; iteration < last && goes_on; iteration++) {
        struct object index = index_at(range, iteration);
        bool is_inner = iteration > first && iteration + 1 < last;
        if (is_inner &&
            t->replayer->try_replay(t, &memory, loop->kind == STATEMENT_FOR ? &index : NULL,
                                    last - iteration))
            continue;
        int first_result = t->results.count;
        goes_on = trace_iteration(t, loop, index);
        end_iteration(t, goes_on && iteration + 1 < last ? NULL : outer, first_result,
                      goes_on && !loop->conditional);
        t->replayer->note_traced(t, memory, goes_on);
    }
    t->replayer->end_loop(t, memory);
    if (goes_on)
        trace_iteration(t, loop, index_at(range, last));
}

/* How many of the first iterations to unroll. A loop that may end early has as many as fit. */
static uint64_t count_unrolled(struct trace *t, const struct statement *loop, uint64_t count)
{
    uint64_t room = MAX_UNROLLED_ITERATIONS / MAX(t->unrolled_iterations, 1);
    if (!t->graph.differentiates || (count > room && !loop->conditional) ||
        block_mentions_grad(t, loop->kind == STATEMENT_FOR ? loop->body
                                                           : (struct statement_block){1, loop}))
        return 0;
    return MIN(count, room);
}

/* Computes what an unrolled iteration changed, so that the next condition need not start again from
 * the first iteration. `was_set` is by symbol, from before the loop. */
static void realize_changes(struct trace *t, const bool *was_set, uint64_t first_id)
{
    struct graph *g = &t->graph;
    struct node_list nodes = {0};
    for (int i = 0; i < t->frame->script->n_symbols; i++, graph_spend(g, 1))
        if (t->frame->variables[i].set && (was_set[i] || t->frame->script->symbols[i].escapes))
            object_list_nodes(g, t->frame->variables[i].object, first_id, &nodes);
    for (struct global *global = t->written; global; global = global->next_written)
        if (global->variable.set)
            object_list_nodes(g, global->variable.object, first_id, &nodes);
    graph_realize(g, nodes.items, nodes.count);
}

/* Traces the first `count` iterations in the current scope, and gives whether the loop goes on. */
static bool trace_unrolled(struct trace *t, const struct statement *loop, struct loop_range range,
                           uint64_t count)
{
    struct graph *g = &t->graph;
    bool *was_set = GRAPH_NEW(g, bool, t->frame->script->n_symbols), goes_on = true;
    for (int i = 0; i < t->frame->script->n_symbols; i++, graph_spend(g, 1))
        was_set[i] = t->frame->variables[i].set;
    uint64_t outer_iterations = t->unrolled_iterations;
    for (uint64_t iteration = 0; iteration < count && goes_on; iteration++) {
        uint64_t first_id = g->next_id, n_read = t->n_conditions_read;
        t->unrolled_iterations =
            MAX(outer_iterations, 1) * (loop->conditional ? iteration + 1 : count);
        goes_on = trace_iteration(t, loop, index_at(range, iteration));
        if (goes_on && t->n_conditions_read > n_read)
            realize_changes(t, was_set, first_id);
    }
    t->unrolled_iterations = outer_iterations;
    return goes_on;
}

void trace_loop(struct trace *t, const struct statement *loop)
{
    struct loop_range range = loop->kind == STATEMENT_FOR
                                  ? trace_range(t, loop->value)
                                  : (struct loop_range){.count = UINT64_MAX};
    bool is_cut_short = t->graph.dry && range.count > 1;
    const struct object *before = is_cut_short ? dry_loop_begin(t) : NULL;
    if (is_cut_short)
        range.count = 1;
    uint64_t n_unrolled = count_unrolled(t, loop, range.count);
    if ((n_unrolled == 0 || trace_unrolled(t, loop, range, n_unrolled)) && n_unrolled < range.count)
        trace_in_scopes(t, loop, range, n_unrolled);
    if (is_cut_short)
        dry_loop_end(t, loop, before);
}
