#include "interp/loop.h"

#include "interp/expression.h"
#include "interp/globals.h"
#include "interp/mentions_grad.h"
#include "interp/statement.h"
#include "tensor/carry.h"
#include "tensor/convert.h"
#include "tensor/gradient/variable.h"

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

static void trace_iteration(struct trace *t, const struct statement *loop, struct loop_range range,
                            uint64_t iteration)
{
    trace_let(t, loop->targets[0], object_integer(range.start + (wide_int)iteration * range.step));
    trace_statements(t, loop->body.statements, loop->body.n_statements);
    trace_point_at(t, loop->offset);
}

/* What outlives an iteration. */
struct loop_carried {
    VECTOR(struct script_variable *) variables;
    int first_result; /* the first of the request's results that the iteration added */
};

static struct loop_carried find_carried(struct trace *t)
{
    struct graph *g = &t->graph;
    struct loop_carried carried = {.first_result = t->results.count};
    graph_spend(g, (size_t)t->frame->script->n_symbols);
    for (int i = 0; i < t->frame->script->n_symbols; i++) {
        struct script_variable *variable = &t->frame->variables[i];
        if (variable->declared_in == g->scope)
            *variable = (struct script_variable){0};
        if (variable->set && variable->owner == g->scope)
            VECTOR_PUSH(g, carried.variables, variable);
    }
    for (struct global *global = t->written; global; global = global->next_written)
        if (global->variable.set && global->variable.owner == g->scope)
            VECTOR_PUSH(g, carried.variables, &global->variable);
    while (carried.first_result > 0 && t->results.items[carried.first_result - 1].owner == g->scope)
        carried.first_result--;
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
        object_list_nodes(g, t->results.items[i].object, 0, &nodes);
    g->runner->realize(g->runner, nodes.items, nodes.count, g->scope->first_id);
    return of_variables;
}

static void carry(struct trace *t, struct script_variable *variable, struct scope_carry *move)
{
    variable->object = object_carry(&t->graph, variable->object, move);
    variable->owner = t->graph.scope;
}

/* Ends the current iteration, and goes on in `outer`, or in a new scope if that is NULL. */
static void end_iteration(struct trace *t, struct scope *outer)
{
    struct graph *g = &t->graph;
    struct scope *iteration = g->scope;
    struct loop_carried carried = find_carried(t);
    struct node_list nodes = realize_carried(t, &carried);

    g->scope = &g->root;
    struct scope_carry of_results = {0};
    for (int i = carried.first_result; i < t->results.count; i++)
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

static bool try_unrolled(struct trace *t, const struct statement *loop, struct loop_range range)
{
    uint64_t outer_iterations = t->unrolled_iterations, repeats = MAX(outer_iterations, 1);
    if (!t->graph.differentiates || range.count > MAX_UNROLLED_ITERATIONS / repeats ||
        block_mentions_grad(t, loop->body))
        return false;
    t->unrolled_iterations = repeats * range.count;
    for (uint64_t iteration = 0; iteration < range.count; iteration++)
        trace_iteration(t, loop, range, iteration);
    t->unrolled_iterations = outer_iterations;
    return true;
}

void trace_loop(struct trace *t, const struct statement *loop)
{
    struct graph *g = &t->graph;
    struct loop_range range = trace_range(t, loop->value);
    if (t->one_iteration)
        range.count = MIN(range.count, 1);
    if (range.count == 0 || try_unrolled(t, loop, range))
        return;

    struct scope *outer = g->scope;
    uint64_t last = range.count - 1;
    if (last > 0)
        g->scope = scope_new(g);
    for (uint64_t iteration = 0; iteration < last; iteration++) {
        trace_iteration(t, loop, range, iteration);
        end_iteration(t, iteration + 1 == last ? outer : NULL);
    }
    trace_iteration(t, loop, range, last);
}
