/* Loops. Each iteration is traced in a scope of its own and ends by realizing the variables that it
 * changed, whose memory is all that the next iteration inherits. So a loop runs in constant space,
 * and its iterations have equal graphs and share one plan. The last iteration is traced in the
 * enclosing scope, where it fuses with what follows.
 *
 * A gradient needs every iteration's nodes. So in a request that takes one, a short loop that does
 * not take one itself is unrolled: all of its iterations are traced in the enclosing scope. */
#include "interp/trace.h"
#include "tensor/gradient/variable.h"

struct range {
    int64_t start, step;
    uint64_t count;
};

static struct range trace_range(struct trace *t, const struct expr *expr)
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
    return (struct range){bounds[0], bounds[2], (uint64_t)MAX(count, 0)};
}

static void trace_iteration(struct trace *t, const struct statement *loop, struct range range,
                            uint64_t iteration)
{
    trace_let(t, loop->targets[0], object_integer(range.start + (wide_int)iteration * range.step));
    trace_statements(t, loop->body.statements, loop->body.n_statements);
    trace_point_at(t, loop->offset);
}

struct survivors {
    VECTOR(struct variable *) variables;
    int first_result; /* this one and those after it are in the iteration's scope */
};

static struct survivors find_survivors(struct trace *t)
{
    struct graph *g = &t->graph;
    struct survivors survivors = {.first_result = t->results.count};
    graph_spend(g, (size_t)t->frame->script->n_symbols);
    for (int i = 0; i < t->frame->script->n_symbols; i++) {
        struct variable *variable = &t->frame->variables[i];
        if (variable->born == g->scope)
            *variable = (struct variable){0};
        if (variable->set && variable->home == g->scope)
            VECTOR_PUSH(g, survivors.variables, variable);
    }
    for (struct global *global = t->written; global; global = global->next_written)
        if (global->variable.set && global->variable.home == g->scope)
            VECTOR_PUSH(g, survivors.variables, &global->variable);
    while (survivors.first_result > 0 &&
           t->results.items[survivors.first_result - 1].home == g->scope)
        survivors.first_result--;
    return survivors;
}

/* Gives the variables' nodes. */
static struct node_list realize_survivors(struct trace *t, const struct survivors *survivors)
{
    struct graph *g = &t->graph;
    struct node_list nodes = {0};
    for (int i = 0; i < survivors->variables.count; i++)
        object_list_nodes(g, survivors->variables.items[i]->object, g->scope->first_id, &nodes);
    struct node_list of_variables = nodes;
    for (int i = survivors->first_result; i < t->results.count; i++)
        object_list_nodes(g, t->results.items[i].object, 0, &nodes);
    g->runner->realize(g->runner, nodes.items, nodes.count, g->scope->first_id);
    return of_variables;
}

static void carry(struct trace *t, struct variable *variable, uint64_t first_id)
{
    variable->object = object_carry(&t->graph, variable->object, first_id);
    variable->home = t->graph.scope;
}

/* Ends the current iteration, and goes on in `outer`, or in a new scope if that is NULL. */
static void end_iteration(struct trace *t, struct scope *outer)
{
    struct graph *g = &t->graph;
    struct scope *iteration = g->scope;
    struct survivors survivors = find_survivors(t);
    struct node_list carried = realize_survivors(t, &survivors);

    g->scope = &g->root;
    g->visit++;
    for (int i = survivors.first_result; i < t->results.count; i++)
        carry(t, &t->results.items[i], 0);
    g->scope = outer ? outer : scope_new(g);
    g->visit++;
    for (int i = 0; i < survivors.variables.count; i++)
        carry(t, survivors.variables.items[i], iteration->first_id);
    if (g->differentiates)
        histories_record(g, carried, iteration->first_id);
    scope_free(g, iteration);
    g->runner->pause(g->runner);
}

static bool try_unrolled(struct trace *t, const struct statement *loop, struct range range)
{
    uint64_t outer_iterations = t->unrolled_iterations, repeats = MAX(outer_iterations, 1);
    if (!t->graph.differentiates || range.count > MAX_UNROLLED_ITERATIONS / repeats ||
        block_mentions_grad(t, &loop->body))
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
    struct range range = trace_range(t, loop->value);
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
