/* Which calls aggregate each group is decided by their syntax, because group_by must tell its keys
 * from its aggregates before it can trace the latter. */
#include "builtins/table/group_by_syntax.h"

#include <string.h>

#include "builtins/array/aggregate_arguments.h"
#include "builtins/array/quantile.h"
#include "interp/call.h"
#include "interp/expression.h"
#include "interp/search.h"
#include "tensor/convert.h"
#include "tensor/promote.h"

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

bool expression_is_grouped(struct trace *t, const struct expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return false;
    const char *name = trace_symbol_name(t, expr->symbol);
    return !trace_user_function(t, name) &&
           call_is_grouped(name, trace_item_names(t, expr), expr->n_items);
}

bool expression_folds_rows(struct trace *t, const struct expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return false;
    const char *name = trace_symbol_name(t, expr->symbol);
    const struct grouped_function *function = find_function(name);
    if (!function || trace_user_function(t, name))
        return false;
    int at = find_axis(function, trace_item_names(t, expr), expr->n_items);
    if (at < 0)
        return false;
    struct object axis = trace_expression(t, expr->items[at].value);
    return axis.kind == OBJECT_INTEGER && axis.integer == 0;
}

static enum visit_action stop_at_grouped(struct call_search *search, const char *name,
                                         const struct expr *call)
{
    struct trace *t = search->trace;
    if (trace_user_function(t, name)) {
        search_follow(search, name);
        return VISIT_PARTS;
    }
    if (call_is_grouped(name, trace_item_names(t, call), call->n_items))
        return VISIT_STOP;
    /* The aggregates of another group_by are its own. */
    return strcmp(name, "group_by") == 0 ? VISIT_SKIP : VISIT_PARTS;
}

bool expression_has_grouped(struct trace *t, const struct expr *expr)
{
    return search_expression(t, (struct call_search){stop_at_grouped, .skips_places = true}, expr);
}

static const char *argument_name(struct graph *g, const struct grouped_call *call)
{
    return graph_printf(g, "%s's argument", call->function->name);
}

struct grouped_call grouped_call_match(struct trace *t, const char *name,
                                       struct call_arguments arguments)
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
