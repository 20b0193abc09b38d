/* group_by's arguments: which are keys and which aggregate, and what each column is called. */
#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/table/group_by_syntax.h"
#include "builtins/table/group_by_trace.h"
#include "interp/expression.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/literal.h"

enum {
    MAX_KEYS = 1024 /* every key deepens the expression for a row's code */
};

/* The result's columns: the keys, then the rest. */
struct grouped_columns {
    VECTOR(const char *) names;
    VECTOR(struct tensor) tensors;
};

static void add_column(struct graph *g, struct grouped_columns *columns, const char *name,
                       struct tensor tensor)
{
    VECTOR_PUSH(g, columns->names, name);
    VECTOR_PUSH(g, columns->tensors, tensor);
}

/* `name` may be NULL. */
static void add_key(struct graph *g, struct grouped_columns *keys, const char *name,
                    struct object key)
{
    if (key.kind == OBJECT_TABLE && !name) {
        for (int i = 0; i < key.table.n_columns; i++)
            add_key(g, keys, key.table.names[i], object_tensor(key.table.columns[i]));
        return;
    }
    if (key.kind == OBJECT_STRING)
        graph_fail(g, E_TYPE, "a key is a column, such as %s, not its name",
                   column_text(g, key.string));
    if (keys->names.count == MAX_KEYS)
        graph_fail(g, E_LIMIT, "group_by takes at most %d keys", MAX_KEYS);
    struct tensor tensor = object_to_tensor(g, key, "a key");
    if (tensor_rank(tensor) != 1)
        graph_fail(g, E_SHAPE, "a key must have one axis, not the shape %s",
                   shape_text(tensor_shape(tensor)).text);
    add_column(g, keys, name ? name : graph_printf(g, "key%d", keys->names.count), tensor);
}

static void align_keys(struct graph *g, struct grouped_columns *columns)
{
    struct tensor *keys = columns->tensors.items;
    int count = columns->tensors.count;
    if (count == 0)
        graph_fail(g, E_INVALID, "group_by needs a key, as in group_by(t.city, n=count())");
    bool shared = true;
    for (int i = 1; i < count; i++)
        shared &= keys[i].keep == keys[0].keep;
    for (int i = 0; i < count; i++) {
        keys[i] = shared ? keys[i] : tensor_settle(g, keys[i]);
        if (tensor_size(keys[i]) != tensor_size(keys[0]))
            graph_fail(g, E_SHAPE, "key \"%s\" has %" PRId64 " rows, but \"%s\" has %" PRId64,
                       columns->names.items[i], tensor_size(keys[i]), columns->names.items[0],
                       tensor_size(keys[0]));
    }
}

static struct object finish(struct graph *g, struct grouped_columns columns,
                            const struct expr_item *aggregates, int n_aggregates)
{
    align_keys(g, &columns);
    int n_keys = columns.tensors.count;
    for (int i = 0; i < n_aggregates; i++)
        add_column(g, &columns, aggregates[i].name, (struct tensor){0});
    struct tensor *tensors = columns.tensors.items;
    struct table table = {columns.names.count, columns.names.items, tensors};
    const char *repeat = table_find_repeat(g, table);
    if (repeat)
        graph_fail(g, E_INVALID,
                   "group_by would have two columns named \"%s\"; name one with name=", repeat);
    group_by_trace(TRACE_OF(g), tensors, n_keys, aggregates, n_aggregates, tensors + n_keys);
    return object_table(table);
}

/* The column that t.name or t["name"] reads, or NULL. */
static const char *column_name(const struct expr *expr)
{
    if (expr->kind == EXPR_FIELD)
        return expr->text;
    bool by_string =
        expr->kind == EXPR_INDEX && expr->n_items == 1 && expr->items[0].value->kind == EXPR_STRING;
    return by_string ? expr->items[0].value->text : NULL;
}

static struct object trace_syntax(struct graph *g, const struct expr *call)
{
    struct trace *t = TRACE_OF(g);
    struct grouped_columns keys = {0};
    VECTOR(struct expr_item) aggregates = {0};
    for (int i = 0; i < call->n_items; i++) {
        const struct expr_item *item = &call->items[i];
        if (item->name && expression_has_grouped(t, item->value)) {
            VECTOR_PUSH(g, aggregates, *item);
            continue;
        }
        trace_point_at(t, item->value->offset);
        if (expression_find_grouped(t, item->value))
            graph_fail(g, E_INVALID, "an aggregate needs a name, as in total=sum(x)");
        if (expression_reduces_all_rows(t, item->value))
            graph_fail(g, E_INVALID, "an aggregate of each group takes a column and no axis");
        struct object key = trace_expression(t, item->value);
        add_key(g, &keys, item->name ? item->name : column_name(item->value), key);
    }
    trace_point_at(t, call->offset);
    return finish(g, keys, aggregates.items, aggregates.count);
}

/* Called on values, with no text, it has only keys. */
static struct object trace_values(struct graph *g, const struct builtin_call *call)
{
    struct grouped_columns keys = {0};
    for (int i = 0; i < call->n_extra; i++)
        add_key(g, &keys, call->extra_names[i], call->extra[i]);
    return finish(g, keys, NULL, 0);
}

const struct builtin group_by_builtins[] = {
    {"group_by", "*, **", trace_values, .trace_syntax = trace_syntax},
    {0},
};
