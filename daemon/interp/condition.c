#include "interp/condition.h"

#include "interp/expression.h"
#include "ir/constant_fold.h"
#include "ir/dry_run.h"

static noreturn void fail_null(struct graph *g, const char *word)
{
    graph_fail(g, E_VALUE,
               "the condition of '%s' is null; say what that means, as in fill_null(c, false)",
               word);
}

/* A plain bool, or a tensor of one bool. */
static struct object trace_condition(struct trace *t, const struct expr *expr, const char *word)
{
    struct graph *g = &t->graph;
    struct object object = object_sole(trace_expression(t, expr));
    bool is_tensor = object.kind == OBJECT_TENSOR;
    trace_point_at(t, expr->offset);
    if (object.kind == OBJECT_NULL)
        fail_null(g, word);
    if (object.kind == OBJECT_LIST || (is_tensor && tensor_rank(object.tensor) > 0))
        graph_fail(g, E_SHAPE,
                   "the condition of '%s' must be one bool, not %s; write any(c) or all(c), or "
                   "choose for each element with where(c, a, b)",
                   word, object_describe(g, object));
    if (is_tensor ? object.tensor.dtype.id != TYPE_BOOL : object.kind != OBJECT_BOOL)
        graph_fail(g, E_TYPE,
                   "the condition of '%s' must be a bool, not %s; compare it, as in x != 0", word,
                   object_describe(g, object));
    return object;
}

static bool condition_holds(struct trace *t, const struct expr *expr, const char *word)
{
    struct object object = trace_condition(t, expr, word);
    if (object.kind == OBJECT_BOOL) {
        if (t->graph.dry && t->graph.dry->doubt == DOUBT_VALUES)
            graph_steer(&t->graph); /* which counts towards the limit on estimates */
        return object.integer;
    }
    struct node *nodes[] = {tensor_data(object.tensor), object.tensor.valid};
    union scalar values[] = {{.u = true}, {.u = true}};
    if (!node_fold(&t->graph, nodes[0], &values[0]) ||
        (nodes[1] && !node_fold(&t->graph, nodes[1], &values[1]))) {
        graph_read(&t->graph, nodes, nodes[1] ? 2 : 1, values);
        t->n_conditions_read++;
    }
    graph_steer(&t->graph);
    if (!values[1].u)
        fail_null(&t->graph, word);
    return values[0].u;
}

bool while_condition_holds(struct trace *t, const struct statement *loop)
{
    return condition_holds(t, loop->value, "while");
}

struct statement_block choose_branch(struct trace *t, const struct statement *choice)
{
    for (int i = 0; i < choice->n_branches; i++) {
        const struct branch *branch = &choice->branches[i];
        if (!branch->condition || condition_holds(t, branch->condition, "if"))
            return branch->body;
    }
    return (struct statement_block){0};
}
