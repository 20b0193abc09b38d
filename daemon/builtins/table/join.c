/* The arguments of join. */
#include <string.h>

#include "builtins/families.h"
#include "relational/join.h"
#include "tensor/columns.h"
#include "tensor/convert.h"

enum {
    ARG_LEFT,
    ARG_RIGHT,
    ARG_ON,
    ARG_LEFT_ON,
    ARG_RIGHT_ON,
    ARG_HOW,
    ARG_SUFFIX
};

static struct table read_table(struct graph *g, struct object object, const char *what)
{
    if (object.kind != OBJECT_TABLE)
        graph_fail(g, E_TYPE, "%s must be a table, not %s", what, object_describe(g, object));
    return table_indexed(g, object.table);
}

static enum join_kind read_kind(struct graph *g, struct object how)
{
    static const char *const names[] = {[JOIN_INNER] = "inner",
                                        [JOIN_LEFT] = "left",
                                        [JOIN_FULL] = "full",
                                        [JOIN_SEMI] = "semi",
                                        [JOIN_ANTI] = "anti"};
    const char *name = object_to_string(g, how, "inner", "join's how");
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        if (strcmp(names[i], name) == 0)
            return (enum join_kind)i;
    graph_fail(g, E_VALUE,
               "join's how is \"inner\", \"left\", \"full\", \"semi\" or \"anti\", not \"%s\"",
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

static struct object trace_join(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    struct join join = {.left = read_table(g, args[ARG_LEFT], "join's left")};
    join.right = read_table(g, args[ARG_RIGHT], "join's right");
    join.kind = read_kind(g, args[ARG_HOW]);
    const char *suffix = object_to_string(g, args[ARG_SUFFIX], "_right", "join's suffix");
    read_keys(g, args, &join);
    return object_table(join_tables(g, &join, suffix));
}

const struct builtin join_builtins[] = {
    {"join", "left, right, on=, left_on=, right_on=, how=, suffix=", trace_join},
    {0},
};
