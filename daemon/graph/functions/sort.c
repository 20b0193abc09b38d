/* sort, argsort and unique, of arrays and of tables. A sorted table is a lazy gather of each
 * column, so only those that are used are moved. */
#include "graph/families.h"
#include "graph/functions/columns.h"
#include "graph/functions/move.h"
#include "graph/functions/order.h"

enum {
    ARG_X,
    ARG_AXIS,
    ARG_DESCENDING,
    ARG_BY,
};

enum sort_result {
    GIVES_VALUES,
    GIVES_INDICES,
};

static struct table table_settle(struct graph *g, struct table table)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_settle(g, columns[i]);
    return table;
}

static struct table table_take_rows(struct graph *g, struct table table, struct node *rows)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_take_rows(g, columns[i], rows);
    return table;
}

static struct node *order_rows(struct graph *g, struct table keys, const bool *descending)
{
    for (int i = 0; i < keys.n_columns; i++)
        if (keys.columns[i].data->shape.rank != 1)
            graph_fail(g, E_SHAPE, "rows cannot be ordered by column \"%s\", which is %s",
                       keys.names[i], object_describe(g, object_tensor(keys.columns[i])));
    return order_argsort(g, keys.columns, descending, keys.n_columns);
}

static const bool *directions(struct graph *g, struct object given, int n_keys)
{
    bool for_each = object_is_sequence(given);
    if (for_each && given.list.count != n_keys)
        graph_fail(g, E_INVALID, "descending must have a flag for each of the %d keys, not %d",
                   n_keys, given.list.count);
    bool *descending = GRAPH_NEW(g, bool, n_keys);
    for (int i = 0; i < n_keys; i++)
        descending[i] =
            object_to_bool(g, for_each ? given.list.items[i] : given, false, "descending");
    return descending;
}

static struct object sort_table(struct graph *g, const struct call *call)
{
    const struct object *args = call->args;
    if (args[ARG_AXIS].kind != OBJECT_ABSENT)
        graph_fail(g, E_INVALID, "a table is sorted by its columns, as in %s(t, by=[\"a\", \"b\"])",
                   call->builtin->name);
    struct table table = table_settle(g, args[ARG_X].table), keys = table;
    if (object_is_given(args[ARG_BY]))
        keys = table_select(g, table, object_items(&args[ARG_BY]));
    if (keys.n_columns == 0)
        graph_fail(g, E_INVALID, "by must name a column");
    struct node *order = order_rows(g, keys, directions(g, args[ARG_DESCENDING], keys.n_columns));
    if (call->builtin->variant == GIVES_INDICES)
        return object_tensor(tensor_of(order));
    return object_table(table_take_rows(g, table, order));
}

static struct tensor swap_with_last(struct graph *g, struct tensor x, int axis)
{
    int last = x.data->shape.rank - 1, order[MAX_RANK];
    for (int i = 0; i <= last; i++)
        order[i] = i == axis ? last : i == last ? axis : i;
    return axis == last ? x : TENSOR_MOVE(g, x, node_permute, order);
}

static struct object trace_sort(struct graph *g, const struct call *call)
{
    const struct object *args = call->args;
    if (args[ARG_X].kind == OBJECT_TABLE)
        return sort_table(g, call);
    if (object_is_given(args[ARG_BY]))
        graph_fail(g, E_TYPE, "by names the columns of a table, not of %s",
                   object_describe(g, args[ARG_X]));
    struct tensor x = object_to_array(g, args[ARG_X], "what is sorted");
    if (args[ARG_AXIS].kind == OBJECT_NULL || x.data->shape.rank == 0)
        x = tensor_flatten(g, x);
    int axis = x.data->shape.rank - 1;
    if (object_is_given(args[ARG_AXIS]))
        axis = object_to_axis(g, args[ARG_AXIS], x.data->shape.rank, "the axis to sort along");
    bool descending = object_to_bool(g, args[ARG_DESCENDING], false, "descending");
    x = swap_with_last(g, x, axis);
    x = call->builtin->variant == GIVES_INDICES ? tensor_of(order_argsort(g, &x, &descending, 1))
                                                : order_sort(g, x, descending);
    return object_tensor(swap_with_last(g, x, axis));
}

/* Where a key of one axis differs from the one before it. */
static struct node *differs_from_previous(struct graph *g, struct tensor x, struct node *previous)
{
    struct tensor before = tensor_take_rows(g, x, previous);
    struct node *differs =
        node_binary(g, OP_NE, order_code(g, x, false), order_code(g, before, false));
    if (!x.valid)
        return differs;
    return node_binary(g, OP_OR, differs, node_binary(g, OP_NE, x.valid, before.valid));
}

/* Filters sorted columns down to the first of each run of equal rows. */
static void keep_distinct(struct graph *g, struct tensor *columns, int count)
{
    if (columns[0].data->count == 0)
        return;
    struct node *row = node_iota(g, &columns[0].data->shape);
    struct node *previous = node_binary_int(g, OP_MAX, node_binary_int(g, OP_SUB, row, 1), 0);
    struct node *is_first = node_binary(g, OP_EQ, row, previous);
    for (int i = 0; i < count; i++)
        is_first = node_binary(g, OP_OR, is_first, differs_from_previous(g, columns[i], previous));
    for (int i = 0; i < count; i++)
        columns[i] = tensor_filter(g, columns[i], tensor_of(is_first));
}

static struct object trace_unique(struct graph *g, const struct call *call)
{
    if (call->args[0].kind == OBJECT_TABLE) {
        struct table table = table_settle(g, call->args[0].table);
        table = table_take_rows(g, table, order_rows(g, table, NULL));
        keep_distinct(g, table_edit(g, &table), table.n_columns);
        return object_table(table);
    }
    struct tensor x = tensor_flatten(g, object_to_array(g, call->args[0], "unique's x"));
    x = order_sort(g, x, false);
    keep_distinct(g, &x, 1);
    return object_tensor(x);
}

const struct builtin sort_builtins[] = {
    {"sort", "x, axis=, descending=, by=", trace_sort, GIVES_VALUES},
    {"argsort", "x, axis=, descending=, by=", trace_sort, GIVES_INDICES},
    {"unique", "x", trace_unique},
    {0},
};
