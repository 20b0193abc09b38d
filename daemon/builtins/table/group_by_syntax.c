/* Which calls aggregate each group is decided by their syntax, because group_by must tell its keys
 * from its aggregates before it can trace the latter. */
#include "builtins/table/group_by_syntax.h"

#include <string.h>

#include "builtins/array/aggregate_arguments.h"
#include "builtins/array/quantile.h"
#include "tensor/convert.h"
#include "tensor/promote.h"

enum {
    MAX_SEARCH_DEPTH = 400 /* bounds the stack; tracing refuses whatever is deeper */
};

enum grouped_kind {
    GROUPED_FOLD,
    GROUPED_DISTINCT,
    GROUPED_MEDIAN,
    GROUPED_QUANTILE,
};

static const struct grouped_function {
    const char *name;
    enum grouped_kind kind;
    enum aggregate aggregate;
} functions[] = {
    {"sum", GROUPED_FOLD, AGGREGATE_SUM},
    {"prod", GROUPED_FOLD, AGGREGATE_PROD},
    {"min", GROUPED_FOLD, AGGREGATE_MIN},
    {"max", GROUPED_FOLD, AGGREGATE_MAX},
    {"mean", GROUPED_FOLD, AGGREGATE_MEAN},
    {"var", GROUPED_FOLD, AGGREGATE_VAR},
    {"std", GROUPED_FOLD, AGGREGATE_STD},
    {"any", GROUPED_FOLD, AGGREGATE_ANY},
    {"all", GROUPED_FOLD, AGGREGATE_ALL},
    {"count", GROUPED_FOLD, AGGREGATE_COUNT},
    {"argmin", GROUPED_FOLD, AGGREGATE_ARGMIN},
    {"argmax", GROUPED_FOLD, AGGREGATE_ARGMAX},
    {"count_distinct", GROUPED_DISTINCT},
    {"median", GROUPED_MEDIAN},
    {"quantile", GROUPED_QUANTILE},
};

static const struct grouped_function *find_function(const char *name)
{
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    return NULL;
}

/* Which of a call's arguments is the axis, or -1. */
static int find_axis(const struct grouped_function *function, const char *const *names, int count)
{
    int axis_at = function->kind == GROUPED_QUANTILE ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (names && names[i] ? strcmp(names[i], "axis") == 0 : i == axis_at)
            return i;
    return -1;
}

bool call_is_grouped(const char *name, const char *const *names, int count)
{
    const struct grouped_function *function = find_function(name);
    return function && find_axis(function, names, count) < 0;
}

bool call_is_fold(const char *name)
{
    return find_function(name)->kind == GROUPED_FOLD;
}

static bool is_grouped_in(struct trace *t, const struct script *script, const struct expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return false;
    const char *name = script->symbols[expr->symbol].name;
    return !trace_user_function(t, name) &&
           call_is_grouped(name, trace_item_names(t, expr), expr->n_items);
}

bool expression_is_grouped(struct trace *t, const struct expr *expr)
{
    return is_grouped_in(t, t->frame->script, expr);
}

bool expression_folds_rows(struct trace *t, const struct expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return false;
    const char *name = t->frame->script->symbols[expr->symbol].name;
    const struct grouped_function *function = find_function(name);
    if (!function || trace_user_function(t, name))
        return false;
    int at = find_axis(function, trace_item_names(t, expr), expr->n_items);
    if (at < 0)
        return false;
    struct object axis = trace_expression(t, expr->items[at].value);
    return axis.kind == OBJECT_INTEGER && axis.integer == 0;
}

struct search {
    struct trace *t;
    VECTOR(const struct script *) seen;
};

static bool search_expression(struct search *search, const struct script *script,
                              const struct expr *expr, int depth);

static bool search_block(struct search *search, const struct script *script, struct block block,
                         int depth)
{
    for (int i = 0; i < block.n_statements; i++)
        if (search_expression(search, script, block.statements[i].value, depth) ||
            search_block(search, script, block.statements[i].body, depth + 1))
            return true;
    return false;
}

static bool search_function(struct search *search, const struct value *function, int depth)
{
    if (function->kind != VALUE_FUNCTION)
        return false;
    for (int i = 0; i < search->seen.count; i++)
        if (search->seen.items[i] == function->script)
            return false;
    VECTOR_PUSH(&search->t->graph, search->seen, function->script);
    return search_block(search, function->script, script_function(function->script)->body, depth);
}

static bool search_expression(struct search *search, const struct script *script,
                              const struct expr *expr, int depth)
{
    if (!expr || depth > MAX_SEARCH_DEPTH)
        return false;
    if (is_grouped_in(search->t, script, expr))
        return true;
    if (expr->kind == EXPR_CALL) {
        const char *name = script->symbols[expr->symbol].name;
        const struct value *function = trace_user_function(search->t, name);
        if (function && search_function(search, function, depth + 1))
            return true;
        /* The aggregates of another group_by are its own. */
        if (!function && strcmp(name, "group_by") == 0)
            return false;
    }
    for (int i = 0; i < expr->n_items; i++)
        if (search_expression(search, script, expr->items[i].value, depth + 1))
            return true;
    return search_expression(search, script, expr->base, depth + 1);
}

bool expression_has_grouped(struct trace *t, const struct expr *expr)
{
    return search_expression(&(struct search){t}, t->frame->script, expr, 0);
}

static const char *argument_name(struct graph *g, const struct grouped_call *call)
{
    return graph_printf(g, "%s's argument", call->function->name);
}

struct grouped_call grouped_call_match(struct trace *t, const char *name,
                                       struct arguments arguments)
{
    struct graph *g = &t->graph;
    struct grouped_call grouped = {find_function(name)};
    enum aggregate aggregate = grouped.function->aggregate;
    if (aggregate == AGGREGATE_ARGMIN || aggregate == AGGREGATE_ARGMAX)
        graph_fail(g, E_UNSUPPORTED, "%s cannot be taken of each group", name);
    if (aggregate == AGGREGATE_COUNT && arguments.count == 0)
        return grouped;
    arguments_match(g, name, &library_find(t->library, name)->signature, arguments,
                    &grouped.matched);
    if (object_to_bool(g, call_argument(&grouped.matched, "keepdims"), false, "keepdims"))
        graph_fail(g, E_INVALID, "%s of each group has no axis to keep", name);
    grouped.x = aggregate_input(g, &grouped.matched, argument_name(g, &grouped));
    return grouped;
}

static struct tensor apply_fold(struct graph *g, const struct grouped_call *call,
                                const struct grouping *grouping)
{
    if (!call->matched.args)
        return tensor_of(grouping->count(g, grouping, NULL));
    struct tensor result =
        aggregate_apply(g, grouping, call->function->aggregate, call->x,
                        aggregate_ddof(g, &call->matched), argument_name(g, call));
    return aggregate_output(g, &call->matched, call->function->aggregate, result);
}

struct tensor grouped_call_apply(struct graph *g, const struct grouped_call *call,
                                 const struct groups *groups)
{
    enum grouped_kind kind = call->function->kind;
    if (kind == GROUPED_FOLD)
        return apply_fold(g, call, &groups->grouping);
    if (kind == GROUPED_DISTINCT)
        return groups_count_distinct(g, groups, call->x);
    tensor_require_plain(g, call->x, argument_name(g, call));
    struct node *fraction = kind == GROUPED_MEDIAN ? node_real(g, TYPE_F64, 0.5)
                                                   : quantile_fractions(g, call->matched.args[1]);
    if (fraction->shape.rank > 0)
        graph_fail(g, E_SHAPE, "quantile of each group takes one q, not the shape %s",
                   shape_text(&fraction->shape).text);
    return groups_quantile(g, groups, call->x, fraction, quantile_method(g, &call->matched));
}
