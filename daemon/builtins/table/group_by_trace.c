/* The expressions are gone through twice. The first time finds the plain folds, such as sum(a * b),
 * so that they run in the pass that finds the groups. The second traces everything, recalling those
 * and folding the rest, such as the aggregates in a user's function, in later passes.
 *
 * Where a value for each group meets one for each row, as in sum(x - mean(x)), each row gets that
 * of its group. */
#include "builtins/table/group_by_trace.h"

#include <inttypes.h>

#include "builtins/table/group_by_syntax.h"
#include "interp/call.h"
#include "interp/expression.h"
#include "ir/row_source.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

struct early_fold {
    const struct expr *expr;
    struct grouped_call call;
    struct site site;
    struct tensor by_code;
};

struct group_by_tracer {
    struct interceptor interceptor;
    struct tensor model; /* a key, for its rows and its filter */
    struct groups groups;
    const struct call_frame *frame; /* in which the early folds are written */
    VECTOR(struct early_fold) early;
};

static int64_t count_rows(struct graph *g, struct tensor tensor)
{
    return tensor_shape(tensor_settle(g, tensor))->dims[0];
}

/* A value for each row that `keep` keeps, at that row. */
static struct tensor unsettle(struct graph *g, struct tensor x, struct node *keep)
{
    struct node *kept = node_scan(g, node_cast(g, keep, TYPE_I64), 0);
    return TENSOR_MOVE(g, x, code_look_up, node_binary_int(g, OP_SUB, kept, 1));
}

static struct tensor fit_to_rows(struct graph *g, struct tensor model, struct tensor x,
                                 const char *function)
{
    if (tensor_rank(x) == 0)
        return TENSOR_MOVE(g, x, node_broadcast, tensor_shape(model));
    if (tensor_rank(x) > 1)
        graph_fail(g, E_SHAPE, "%s of each group takes a column, not the shape %s", function,
                   shape_text(tensor_shape(x)).text);
    if (x.keep != model.keep || tensor_size(x) != tensor_size(model)) {
        x = tensor_settle(g, x);
        if (tensor_size(x) != count_rows(g, model))
            graph_fail(g, E_SHAPE, "%s's argument has %" PRId64 " rows, but the keys have %" PRId64,
                       function, tensor_size(x), count_rows(g, model));
        if (model.keep)
            x = unsettle(g, x, model.keep);
    }
    x.keep = NULL;
    return x;
}

static struct grouped_call match_call(struct trace *t, const struct group_by_tracer *tracer,
                                      const char *name, struct call_arguments arguments)
{
    struct grouped_call call = grouped_call_match(t, name, arguments);
    if (tensor_data(call.x))
        call.x = fit_to_rows(&t->graph, tracer->model, call.x, name);
    return call;
}

static bool has_grouped_item(struct trace *t, const struct expr *expr)
{
    for (int i = 0; i < expr->n_items; i++)
        if (expression_has_grouped(t, expr->items[i].value))
            return true;
    return false;
}

static void find_early_folds(struct trace *t, struct group_by_tracer *tracer,
                             const struct expr *expr)
{
    if (!expr || !expression_has_grouped(t, expr))
        return;
    if (expression_is_grouped(t, expr) && !has_grouped_item(t, expr)) {
        const char *name = t->frame->script->symbols[expr->symbol].name;
        if (!call_is_fold(name))
            return;
        struct list items = trace_items(t, expr);
        struct call_arguments arguments = {items.count, items.items, trace_item_names(t, expr)};
        struct early_fold fold = {expr, match_call(t, tracer, name, arguments), t->graph.site};
        VECTOR_PUSH(&t->graph, tracer->early, fold);
        return;
    }
    find_early_folds(t, tracer, expr->base);
    for (int i = 0; i < expr->n_items; i++)
        find_early_folds(t, tracer, expr->items[i].value);
}

static bool try_groups(struct graph *g, struct group_by_tracer *tracer,
                       const struct key_request *request)
{
    struct site site = g->site;
    struct node_list by_code = {0};
    tracer->groups = groups_begin(g, request);
    for (int i = 0; i < tracer->early.count; i++) {
        struct early_fold *fold = &tracer->early.items[i];
        g->site = fold->site;
        fold->by_code = grouped_call_apply(g, &fold->call, &tracer->groups);
        object_list_nodes(g, object_tensor(fold->by_code), 0, &by_code);
    }
    g->site = site;
    return groups_count(g, &tracer->groups, by_code);
}

/* Lengths cannot tell, since there may be as many groups as rows. But every value for each group
 * is made, element for element, from one that was picked by the groups' codes. */
static bool is_by_group(const struct group_by_tracer *tracer, struct object object)
{
    const struct node *used = tracer->groups.used;
    if (object.kind != OBJECT_TENSOR || object.tensor.keep ||
        !shape_equal(tensor_shape(object.tensor), &used->shape))
        return false;
    return node_has_row_source(tensor_data(object.tensor), used) ||
           (object.tensor.valid && node_has_row_source(object.tensor.valid, used));
}

static bool is_by_row(struct graph *g, const struct group_by_tracer *tracer, struct object object)
{
    if (object.kind != OBJECT_TENSOR || tensor_rank(object.tensor) != 1 ||
        is_by_group(tracer, object))
        return false;
    return object.tensor.keep ? object.tensor.keep == tracer->model.keep ||
                                    count_rows(g, object.tensor) == count_rows(g, tracer->model)
                              : tensor_size(object.tensor) == count_rows(g, tracer->model);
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
            objects[i].tensor.keep = tracer->model.keep;
        }
    }
    arguments->objects = objects;
}

static bool recall(struct trace *t, const struct expr *expr, struct object *result)
{
    const struct group_by_tracer *tracer =
        CONTAINER_OF(t->interceptor, struct group_by_tracer, interceptor);
    for (int i = 0; i < tracer->early.count && t->frame == tracer->frame; i++) {
        if (tracer->early.items[i].expr == expr) {
            struct tensor by_code = tracer->early.items[i].by_code;
            *result = object_tensor(groups_pick(&t->graph, &tracer->groups, by_code));
            return true;
        }
    }
    return false;
}

/* An aggregate of aggregates, as in sum(x) / sum(sum(x)), is an ordinary one, over the groups. */
static bool intercept(struct trace *t, const char *name, struct call_arguments *arguments,
                      struct object *result)
{
    struct graph *g = &t->graph;
    const struct group_by_tracer *tracer =
        CONTAINER_OF(t->interceptor, struct group_by_tracer, interceptor);
    if (!call_is_grouped(name, arguments->names, arguments->count)) {
        spread_to_rows(g, tracer, arguments);
        return false;
    }
    if (arguments->count > 0 && is_by_group(tracer, arguments->objects[0]))
        return false;
    struct grouped_call call = match_call(t, tracer, name, *arguments);
    struct tensor by_code = grouped_call_apply(g, &call, &tracer->groups);
    *result = object_tensor(groups_pick(g, &tracer->groups, by_code));
    return true;
}

static struct tensor trace_result(struct trace *t, const struct group_by_tracer *tracer,
                                  const struct expr_item *item)
{
    struct graph *g = &t->graph;
    struct object object = trace_expression(t, item->value);
    trace_point_at(t, item->offset);
    struct tensor result = object_to_tensor(g, object, item->name);
    const struct shape *shape = &tracer->groups.used->shape;
    if (tensor_rank(result) == 0)
        return TENSOR_MOVE(g, result, node_broadcast, shape);
    if (is_by_row(g, tracer, object) || count_rows(g, result) != shape->dims[0])
        graph_fail(g, E_SHAPE,
                   "'%s' has an aggregate, so it must give one value for each group; to use an "
                   "aggregate of all rows in a key, name it first with let",
                   item->name);
    return tensor_settle(g, result);
}

void grouping_trace(struct trace *t, struct tensor *keys, int n_keys,
                    const struct expr_item *expressions, int n_expressions, struct tensor *results)
{
    struct graph *g = &t->graph;
    struct site site = g->site;
    struct group_by_tracer tracer = {{recall, intercept}, keys[0], .frame = t->frame};
    for (int i = 0; i < n_expressions; i++)
        find_early_folds(t, &tracer, expressions[i].value);
    g->site = site;
    struct key_request request = {n_keys, {keys, keys[0].keep}, .ordered = true, .may_guess = true};
    while (!try_groups(g, &tracer, &request))
        request.may_guess = false;

    node_make_row_source(g, tracer.groups.used);
    t->interceptor = &tracer.interceptor;
    for (int i = 0; i < n_expressions; i++)
        results[i] = trace_result(t, &tracer, &expressions[i]);
    t->interceptor = NULL;
    groups_keys(g, &tracer.groups, keys);
}
