/* The arguments of join. */
#include <string.h>

#include "builtins/families.h"
#include "builtins/table/key_flags.h"
#include "builtins/table/written_condition.h"
#include "interp/expression.h"
#include "tensor/columns.h"
#include "tensor/convert.h"

enum {
    ARG_LEFT,
    ARG_RIGHT,
    ARG_ON,
    ARG_LEFT_ON,
    ARG_RIGHT_ON,
    ARG_HOW,
    ARG_SUFFIX,
    ARG_NULLS_EQUAL,
    ARG_CONDITION,
    ARG_DIRECTION,
    ARG_STRICT,
};

static struct table read_table(struct graph *g, struct object object, const char *what)
{
    if (object.kind != OBJECT_TABLE)
        graph_fail(g, E_TYPE, "%s must be a table, not %s", what, object_describe(g, object));
    return table_indexed(g, object.table);
}

static enum join_kind read_kind(struct graph *g, const char *name)
{
    static const char *const names[] = {
        [JOIN_INNER] = "inner", [JOIN_LEFT] = "left",   [JOIN_FULL] = "full", [JOIN_SEMI] = "semi",
        [JOIN_ANTI] = "anti",   [JOIN_RIGHT] = "right", [JOIN_ASOF] = "asof"};
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcmp(names[i], name) == 0)
            return (enum join_kind)i;
    graph_fail(g, E_VALUE,
               "join's how is \"inner\", \"left\", \"right\", \"full\", \"semi\", \"anti\", "
               "\"cross\" or \"asof\", not \"%s\"",
               name);
}

static void read_keys(struct graph *g, const struct object *args, struct join *join)
{
    bool has_on = object_is_given(args[ARG_ON]);
    if (object_is_given(args[ARG_LEFT_ON]) == has_on ||
        object_is_given(args[ARG_RIGHT_ON]) == has_on)
        graph_fail(g, E_INVALID, "join needs either on=, or both left_on= and right_on=");
    struct list left = object_to_items(g, &args[has_on ? ARG_ON : ARG_LEFT_ON]);
    struct list right = object_to_items(g, &args[has_on ? ARG_ON : ARG_RIGHT_ON]);
    if (left.count == 0)
        graph_fail(g, E_INVALID, "join needs at least one key");
    if (left.count != right.count)
        graph_fail(g, E_INVALID, "join has %d keys on the left and %d on the right", left.count,
                   right.count);
    join->left_keys = table_select(g, join->left, left);
    join->right_keys = table_select(g, join->right, right);
}

static struct asof_rule read_asof_rule(struct graph *g, const struct object *args,
                                       enum join_kind kind)
{
    static const char *const directions[] = {"backward", "forward", NULL};
    if (kind != JOIN_ASOF &&
        (object_is_given(args[ARG_DIRECTION]) || object_is_given(args[ARG_STRICT])))
        graph_fail(g, E_INVALID, "join's direction= and strict= go with how=\"asof\"");
    return (struct asof_rule){
        object_to_choice(g, args[ARG_DIRECTION], directions, "join's direction"),
        object_to_bool(g, args[ARG_STRICT], false, "join's strict")};
}

static struct object join_by(struct graph *g, const struct object *args,
                             const struct join_condition *condition)
{
    struct join join = {.left = read_table(g, args[ARG_LEFT], "join's left"),
                        .condition = condition};
    join.right = read_table(g, args[ARG_RIGHT], "join's right");
    const char *how = object_to_string(g, args[ARG_HOW], "inner", "join's how");
    bool is_cross = strcmp(how, "cross") == 0;
    join.kind = is_cross ? JOIN_INNER : read_kind(g, how);
    const char *suffix = object_to_string(g, args[ARG_SUFFIX], "_right", "join's suffix");
    bool has_keys = object_is_given(args[ARG_ON]) || object_is_given(args[ARG_LEFT_ON]) ||
                    object_is_given(args[ARG_RIGHT_ON]);
    if (is_cross && has_keys)
        graph_fail(g, E_INVALID, "a cross join pairs all rows, and takes no keys");
    if (has_keys || join.kind == JOIN_ASOF || !(is_cross || condition))
        read_keys(g, args, &join);
    join.nulls_equal = key_flags(g, args[ARG_NULLS_EQUAL], join.left_keys.n_columns, "nulls_equal");
    join.asof = read_asof_rule(g, args, join.kind);
    return object_table(join_tables(g, &join, suffix));
}

static struct object trace_values(struct graph *g, const struct builtin_call *call)
{
    if (call->args[ARG_CONDITION].kind != OBJECT_ABSENT)
        graph_fail(g, E_INVALID,
                   "join's condition is an expression: write condition= in a pipeline");
    return join_by(g, call->args, NULL);
}

/* What was written for one of the first parameters, which the call is known to have. */
static const struct expr *find_written(const struct expr *call, int param, const char *name)
{
    for (int i = 0; i < call->n_items; i++)
        if (call->items[i].name && strcmp(call->items[i].name, name) == 0)
            return call->items[i].value;
    return call->items[param].value;
}

/* The condition is left until the pairs of rows are known. */
static struct object trace_syntax(struct graph *g, const struct expr *call)
{
    struct trace *t = TRACE_OF(g);
    const struct expr *condition = NULL;
    struct object *objects = GRAPH_NEW(g, struct object, call->n_items);
    for (int i = 0; i < call->n_items; i++) {
        const struct expr_item *item = &call->items[i];
        if (item->name && strcmp(item->name, "condition") == 0)
            condition = item->value;
        else
            objects[i] = object_sole(trace_expression(t, item->value));
    }
    trace_point_at(t, call->offset);
    struct builtin_call matched = {0};
    arguments_match(g, "join", &library_find(t->library, "join")->signature,
                    (struct call_arguments){call->n_items, objects, trace_item_names(t, call)},
                    &matched);
    if (!condition)
        return trace_values(g, &matched);
    struct written_condition written = written_condition_of(
        t, condition, find_written(call, ARG_LEFT, "left"), find_written(call, ARG_RIGHT, "right"));
    trace_point_at(t, call->offset);
    return join_by(g, matched.args, &written.condition);
}

const struct builtin join_builtins[] = {
    {"join",
     "left, right, on=, left_on=, right_on=, how=, suffix=, nulls_equal=, condition=, direction=, "
     "strict=",
     trace_values, .trace_syntax = trace_syntax},
    {0},
};
