/* The expressions are gone through twice. The first time traces the arguments of the innermost
 * reductions, such as sum(a * b), so that those run in the pass that finds the groups. The second
 * traces everything: it reuses their results, and leaves the other aggregates, such as those in a
 * stored function, to later passes.
 *
 * Where a value for each group meets one for each row, as in sum(x - mean(x)), each row gets that
 * of its group. */
#include "builtins/table/group_by_trace.h"

#include "builtins/table/grouped_call.h"
#include "interp/call.h"
#include "interp/expression.h"
#include "lang/visit.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

/* One that runs in the pass that finds the groups. */
struct first_pass_call {
    const struct expr *expr;
    struct site site;
    struct grouped_call call;
};

struct group_by_tracer {
    struct syntax_visitor visitor;  /* for the first time through */
    struct interceptor interceptor; /* for the second */
    struct trace *trace;
    const struct call_frame *frame; /* in which group_by is called */
    struct tensor key;              /* any of them, for its rows and its filter */
    VECTOR(struct first_pass_call) first_pass;
    struct groups groups; /* its results are those of `first_pass` */
};

static bool has_grouped_item(struct trace *t, const struct expr *expr)
{
    for (int i = 0; i < expr->n_items; i++)
        if (expression_has_grouped(t, expr->items[i].value))
            return true;
    return false;
}

static enum visit_action collect_first_pass(struct syntax_visitor *visitor, const struct expr *expr)
{
    struct group_by_tracer *tracer = CONTAINER_OF(visitor, struct group_by_tracer, visitor);
    struct trace *t = tracer->trace;
    if (!expression_has_grouped(t, expr))
        return VISIT_SKIP;
    const struct grouped_function *function = expression_find_grouped(t, expr);
    if (!function || has_grouped_item(t, expr))
        return VISIT_PARTS;
    if (function->function == GROUP_REDUCE) {
        struct grouped_call call =
            grouped_call_read(t, tracer->key, function, trace_arguments(t, expr));
        struct first_pass_call found = {expr, t->graph.site, call};
        VECTOR_PUSH(&t->graph, tracer->first_pass, found);
    }
    return VISIT_SKIP;
}

static struct groups find_groups(struct graph *g, const struct group_by_tracer *tracer,
                                 const struct tensor *keys, int n_keys)
{
    int count = tracer->first_pass.count;
    struct group_aggregate *aggregates = GRAPH_NEW(g, struct group_aggregate, count);
    for (int i = 0; i < count; i++) {
        aggregates[i] = tracer->first_pass.items[i].call.aggregate;
        aggregates[i].site = &tracer->first_pass.items[i].site;
    }
    return group_rows(g, keys, n_keys, aggregates, count);
}

static int64_t count_rows(struct graph *g, struct tensor tensor)
{
    return tensor_shape(tensor_settle(g, tensor))->dims[0];
}

static bool is_by_group(const struct group_by_tracer *tracer, struct object object)
{
    return object.kind == OBJECT_TENSOR && groups_line_up_with(&tracer->groups, object.tensor);
}

static bool is_by_row(struct graph *g, const struct group_by_tracer *tracer, struct object object)
{
    if (object.kind != OBJECT_TENSOR || tensor_rank(object.tensor) != 1 ||
        is_by_group(tracer, object))
        return false;
    return object.tensor.keep ? object.tensor.keep == tracer->key.keep ||
                                    count_rows(g, object.tensor) == count_rows(g, tracer->key)
                              : tensor_size(object.tensor) == count_rows(g, tracer->key);
}

static void spread_to_rows(struct graph *g, const struct group_by_tracer *tracer,
                           struct call_arguments *arguments)
{
    bool any_by_group = false, any_by_row = false;
    for (int i = 0; i < arguments->count; i++)
        any_by_group |= is_by_group(tracer, arguments->objects[i]);
    for (int i = 0; i < arguments->count && any_by_group; i++)
        any_by_row |= is_by_row(g, tracer, arguments->objects[i]);
    if (!any_by_row)
        return;
    struct object *objects = GRAPH_NEW(g, struct object, arguments->count);
    for (int i = 0; i < arguments->count; i++) {
        objects[i] = arguments->objects[i];
        if (is_by_group(tracer, objects[i])) {
            objects[i].tensor = groups_spread(g, &tracer->groups, objects[i].tensor);
            objects[i].tensor.keep = tracer->key.keep;
        }
    }
    arguments->objects = objects;
}

static bool reuse_first_pass(struct trace *t, const struct expr *expr, struct object *result)
{
    const struct group_by_tracer *tracer =
        CONTAINER_OF(t->interceptor, struct group_by_tracer, interceptor);
    for (int i = 0; i < tracer->first_pass.count && t->frame == tracer->frame; i++) {
        const struct first_pass_call *found = &tracer->first_pass.items[i];
        if (found->expr == expr) {
            *result = grouped_call_finish(&t->graph, &found->call, tracer->groups.results[i]);
            return true;
        }
    }
    return false;
}

/* An aggregate of aggregates, as in sum(x) / sum(sum(x)), is an ordinary one, over the groups. */
static bool aggregate_or_spread(struct trace *t, const char *name, struct call_arguments *arguments,
                                struct object *result)
{
    struct graph *g = &t->graph;
    const struct group_by_tracer *tracer =
        CONTAINER_OF(t->interceptor, struct group_by_tracer, interceptor);
    const struct grouped_function *function =
        call_find_grouped(name, arguments->names, arguments->count);
    if (!function) {
        spread_to_rows(g, tracer, arguments);
        return false;
    }
    if (arguments->count > 0 && is_by_group(tracer, arguments->objects[0]))
        return false;
    struct grouped_call call = grouped_call_read(t, tracer->key, function, *arguments);
    *result = grouped_call_finish(g, &call, groups_aggregate(g, &tracer->groups, &call.aggregate));
    return true;
}

static struct tensor trace_result(struct trace *t, const struct group_by_tracer *tracer,
                                  const struct expr_item *item)
{
    struct graph *g = &t->graph;
    struct object object = trace_expression(t, item->value);
    trace_point_at(t, item->offset);
    struct tensor result = object_to_tensor(g, object, item->name);
    const struct shape shape = {1, {tracer->groups.count}};
    if (tensor_rank(result) == 0)
        return TENSOR_MOVE(g, result, node_broadcast, &shape);
    if (is_by_row(g, tracer, object) || count_rows(g, result) != tracer->groups.count)
        graph_fail(g, E_SHAPE,
                   "'%s' has an aggregate, so it must give one value for each group; to use an "
                   "aggregate of all rows in a key, name it first with let",
                   item->name);
    return tensor_settle(g, result);
}

void group_by_trace(struct trace *t, struct tensor *keys, int n_keys,
                    const struct expr_item *expressions, int n_expressions, struct tensor *results)
{
    struct graph *g = &t->graph;
    struct site site = g->site;
    struct group_by_tracer tracer = {.visitor = {.expression = collect_first_pass},
                                     .interceptor = {reuse_first_pass, aggregate_or_spread},
                                     .trace = t,
                                     .frame = t->frame,
                                     .key = keys[0]};
    for (int i = 0; i < n_expressions; i++)
        visit_expression(&tracer.visitor, expressions[i].value);
    g->site = site;
    tracer.groups = find_groups(g, &tracer, keys, n_keys);

    t->interceptor = &tracer.interceptor;
    for (int i = 0; i < n_expressions; i++)
        results[i] = trace_result(t, &tracer, &expressions[i]);
    t->interceptor = NULL;
    for (int i = 0; i < n_keys; i++)
        keys[i] = tracer.groups.keys[i];
}
