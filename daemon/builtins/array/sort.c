/* sort, argsort and unique, of arrays and of tables. A sorted table is a lazy gather of each
 * column, so only those that are used are moved. */
#include "builtins/families.h"
#include "relational/order.h"
#include "tensor/axes.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

enum {
    ARG_X,
    ARG_AXIS,
    ARG_DESCENDING,
    ARG_BY,
};

enum {
    MAX_ROW_KEYS = 256 /* every key deepens the expression that compares two rows */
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
        if (tensor_rank(keys.columns[i]) != 1)
            graph_fail(g, E_SHAPE, "rows cannot be ordered by column \"%s\", which is %s",
                       keys.names[i], object_describe(g, object_tensor(keys.columns[i])));
    return order_argsort(g, keys.columns, descending, keys.n_columns);
}

static const bool *directions(struct graph *g, struct object given, int n_keys)
{
    struct list flags = object_to_items(g, &given);
    bool for_each = flags.items != &given;
    if (for_each && flags.count != n_keys)
        graph_fail(g, E_INVALID, "descending must have a flag for each of the %d keys, not %d",
                   n_keys, flags.count);
    bool *descending = GRAPH_NEW(g, bool, n_keys);
    for (int i = 0; i < n_keys; i++)
        descending[i] = object_to_bool(g, flags.items[for_each ? i : 0], false, "descending");
    return descending;
}

static struct object sort_table(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    if (args[ARG_AXIS].kind != OBJECT_ABSENT)
        graph_fail(g, E_INVALID, "a table is sorted by its columns, as in %s(t, by=[\"a\", \"b\"])",
                   call->builtin->name);
    struct table table = table_settle(g, args[ARG_X].table), keys = table;
    if (object_is_given(args[ARG_BY]))
        keys = table_select(g, table, object_to_items(g, &args[ARG_BY]));
    if (keys.n_columns == 0)
        graph_fail(g, E_INVALID, "by must name a column");
    struct node *order = order_rows(g, keys, directions(g, args[ARG_DESCENDING], keys.n_columns));
    if (call->builtin->variant == GIVES_INDICES)
        return object_tensor(tensor_of(order));
    return object_table(table_take_rows(g, table, order));
}

static struct tensor swap_with_last(struct graph *g, struct tensor x, int axis)
{
    int last = tensor_rank(x) - 1, order[MAX_RANK];
    for (int i = 0; i <= last; i++)
        order[i] = i == axis ? last : i == last ? axis : i;
    return axis == last ? x : TENSOR_MOVE(g, x, node_permute, order);
}

/* The one stable sort is a right answer for each of NumPy's. */
static void check_algorithm(struct graph *g, const struct builtin_call *call)
{
    static const char *const kinds[] = {"stable", "quicksort", "mergesort", "heapsort", NULL};
    object_to_choice(g, call_argument(call, "kind"), kinds, "kind");
    object_to_bool(g, call_argument(call, "stable"), true, "stable");
}

static struct object trace_sort(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    check_algorithm(g, call);
    if (args[ARG_X].kind == OBJECT_TABLE)
        return sort_table(g, call);
    if (object_is_given(args[ARG_BY]))
        graph_fail(g, E_TYPE, "by names the columns of a table, not of %s",
                   object_describe(g, args[ARG_X]));
    struct tensor x = object_to_array(g, args[ARG_X], "what is sorted");
    if (args[ARG_AXIS].kind == OBJECT_NULL || tensor_rank(x) == 0)
        x = tensor_flatten(g, x);
    int axis = tensor_rank(x) - 1;
    if (object_is_given(args[ARG_AXIS]))
        axis = object_to_axis(g, args[ARG_AXIS], tensor_rank(x), "the axis to sort along");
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

/* Marks the first of each run of equal rows in sorted columns. */
static struct tensor run_starts(struct graph *g, const struct tensor *columns, int count)
{
    struct node *row = node_iota(g, tensor_shape(columns[0]));
    struct node *previous = node_binary_int(g, OP_MAX, node_binary_int(g, OP_SUB, row, 1), 0);
    struct node *is_first = node_binary(g, OP_EQ, row, previous);
    for (int i = 0; i < count && row->count > 0; i++)
        is_first = node_binary(g, OP_OR, is_first, differs_from_previous(g, columns[i], previous));
    return tensor_of(node_pin(g, is_first, tensor_device(columns[0])));
}

struct runs {
    struct object values;   /* one for each run */
    struct node *order;     /* the rows in ascending order */
    struct tensor is_first; /* in that order */
    struct shape shape;     /* of what was sorted */
};

static struct runs runs_of_table(struct graph *g, struct table table)
{
    table = table_settle(g, table);
    struct node *order = order_rows(g, table, NULL);
    table = table_take_rows(g, table, order);
    struct tensor *columns = table_edit(g, &table);
    struct tensor is_first = run_starts(g, columns, table.n_columns);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_filter(g, columns[i], is_first);
    return (struct runs){object_table(table), order, is_first, order->shape};
}

static struct runs runs_of_elements(struct graph *g, struct tensor x)
{
    struct tensor flat = tensor_flatten(g, x), sorted = order_sort(g, flat, false);
    struct tensor is_first = run_starts(g, &sorted, 1);
    return (struct runs){object_tensor(tensor_filter(g, sorted, is_first)),
                         order_argsort(g, &flat, NULL, 1), is_first, *tensor_shape(x)};
}

/* Each element of a row is a key. */
static struct runs runs_of_rows(struct graph *g, struct tensor x)
{
    struct shape rows = {1, {tensor_shape(x)->dims[0]}},
                 row = shape_without_axes(tensor_shape(x), 1);
    int64_t width = shape_count(&row);
    if (width == 0 || width > MAX_ROW_KEYS)
        graph_fail(g, E_LIMIT, "unique compares rows of 1 to %d elements, not of the shape %s",
                   MAX_ROW_KEYS, shape_text(&row).text);
    struct shape as_matrix = {2, {rows.dims[0], width}};
    struct tensor matrix = TENSOR_MOVE(g, x, node_reshape, &as_matrix);
    struct tensor *keys = GRAPH_NEW(g, struct tensor, width);
    for (int i = 0; i < width; i++)
        keys[i] = tensor_flatten(g, TENSOR_MOVE(g, matrix, node_slice, 1, i, 1, 1));
    struct node *order = order_argsort(g, keys, NULL, (int)width);
    for (int i = 0; i < width; i++)
        keys[i] = tensor_take_rows(g, keys[i], order);
    struct tensor is_first = run_starts(g, keys, (int)width);
    struct tensor values = tensor_filter(g, tensor_take_rows(g, x, order), is_first);
    return (struct runs){object_tensor(values), order, is_first, rows};
}

static struct runs find_runs(struct graph *g, struct object given, struct object axis)
{
    if (given.kind == OBJECT_TABLE) {
        if (object_is_given(axis))
            graph_fail(g, E_INVALID, "unique takes a table's rows, and no axis");
        return runs_of_table(g, given.table);
    }
    struct tensor x = object_to_array(g, given, "unique's x");
    if (!object_is_given(axis))
        return runs_of_elements(g, x);
    if (object_to_axis(g, axis, tensor_rank(x), "unique's axis") != 0)
        graph_fail(g, E_UNSUPPORTED, "unique works along axis 0 only; transpose its argument");
    return runs_of_rows(g, x);
}

/* Which run each row was sorted into. */
static struct tensor run_of_each_row(struct graph *g, const struct runs *runs)
{
    struct node *begun = node_scan(g, node_cast(g, tensor_data(runs->is_first), TYPE_I64), 0);
    struct node *by_row = node_scatter(g, REDUCE_SET, node_blank(g, TYPE_I64, &begun->shape),
                                       runs->order, node_binary_int(g, OP_SUB, begun, 1));
    return tensor_of(node_reshape(g, by_row, &runs->shape));
}

static struct tensor run_lengths(struct graph *g, const struct runs *runs)
{
    struct node *rows = node_iota(g, &runs->order->shape);
    struct node *starts =
        tensor_data(tensor_settle(g, tensor_filter(g, tensor_of(rows), runs->is_first)));
    struct node *next = node_binary_int(g, OP_ADD, node_iota(g, &starts->shape), 1);
    struct node *ends =
        node_select(g, node_binary_int(g, OP_LT, next, starts->count),
                    node_gather(g, starts, node_binary_int(g, OP_MIN, next, starts->count - 1)),
                    node_integer(g, TYPE_I64, rows->count));
    return tensor_of(node_binary(g, OP_SUB, ends, starts));
}

static bool is_asked(struct graph *g, const struct builtin_call *call, const char *flag)
{
    return object_to_bool(g, call_argument(call, flag), false, flag);
}

static struct object trace_unique(struct graph *g, const struct builtin_call *call)
{
    struct runs runs = find_runs(g, call->args[0], call_argument(call, "axis"));
    VECTOR(struct object) results = {0};
    VECTOR_PUSH(g, results, runs.values);
    if (is_asked(g, call, "return_index"))
        VECTOR_PUSH(g, results,
                    object_tensor(tensor_filter(g, tensor_of(runs.order), runs.is_first)));
    if (is_asked(g, call, "return_inverse"))
        VECTOR_PUSH(g, results, object_tensor(run_of_each_row(g, &runs)));
    if (is_asked(g, call, "return_counts"))
        VECTOR_PUSH(g, results, object_tensor(run_lengths(g, &runs)));
    return results.count == 1 ? runs.values
                              : object_list(OBJECT_RESULTS, results.items, results.count);
}

const struct builtin sort_builtins[] = {
    {"sort", "x, axis=, descending=, by=, kind=, stable=", trace_sort, GIVES_VALUES},
    {"argsort", "x, axis=, descending=, by=, kind=, stable=", trace_sort, GIVES_INDICES},
    {"unique", "x, return_index=, return_inverse=, return_counts=, axis=", trace_unique},
    {0},
};
