#include "builtins/table/group_by_syntax.h"

#include <string.h>

#include "interp/call.h"
#include "interp/expression.h"
#include "interp/search.h"

static const struct grouped_function functions[] = {
    {"sum", GROUP_REDUCE, AGGREGATE_SUM},
    {"prod", GROUP_REDUCE, AGGREGATE_PROD},
    {"min", GROUP_REDUCE, AGGREGATE_MIN},
    {"max", GROUP_REDUCE, AGGREGATE_MAX},
    {"mean", GROUP_REDUCE, AGGREGATE_MEAN},
    {"var", GROUP_REDUCE, AGGREGATE_VAR},
    {"std", GROUP_REDUCE, AGGREGATE_STD},
    {"any", GROUP_REDUCE, AGGREGATE_ANY},
    {"all", GROUP_REDUCE, AGGREGATE_ALL},
    {"count", GROUP_REDUCE, AGGREGATE_COUNT},
    {"argmin", GROUP_REDUCE, AGGREGATE_ARGMIN},
    {"argmax", GROUP_REDUCE, AGGREGATE_ARGMAX},
    {"count_distinct", GROUP_COUNT_DISTINCT},
    {"median", GROUP_QUANTILE},
    {"quantile", GROUP_QUANTILE, .takes_second = true},
    {"first", GROUP_PICK, .pick = PICK_FIRST},
    {"last", GROUP_PICK, .pick = PICK_LAST},
    {"arg_min", GROUP_PICK, .takes_second = true, .pick = PICK_LEAST},
    {"arg_max", GROUP_PICK, .takes_second = true, .pick = PICK_GREATEST},
    {"covar", GROUP_COVARIANCE, .takes_second = true},
    {"corr", GROUP_CORRELATION, .takes_second = true},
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
    int axis_at = function->takes_second ? 2 : 1;
    for (int i = 0; i < count; i++)
        if (names && names[i] ? strcmp(names[i], "axis") == 0 : i == axis_at)
            return i;
    return -1;
}

const struct grouped_function *call_find_grouped(const char *name, const char *const *names,
                                                 int count)
{
    const struct grouped_function *function = find_function(name);
    return function && find_axis(function, names, count) < 0 ? function : NULL;
}

const struct grouped_function *expression_find_grouped(struct trace *t, const struct expr *expr)
{
    if (expr->kind != EXPR_CALL)
        return NULL;
    const char *name = trace_symbol_name(t, expr->symbol);
    if (trace_user_function(t, name))
        return NULL;
    return call_find_grouped(name, trace_item_names(t, expr), expr->n_items);
}

bool expression_reduces_all_rows(struct trace *t, const struct expr *expr)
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
    if (call_find_grouped(name, trace_item_names(t, call), call->n_items))
        return VISIT_STOP;
    /* The aggregates of a window or of another group_by are its own. */
    return strcmp(name, "group_by") == 0 || strcmp(name, "window") == 0 ? VISIT_SKIP : VISIT_PARTS;
}

bool expression_has_grouped(struct trace *t, const struct expr *expr)
{
    return search_expression(t, (struct call_search){stop_at_grouped, .skips_places = true}, expr);
}
