#include "relational/distinct.h"

#include "relational/keys/planes.h"
#include "relational/order.h"
#include "tensor/axes.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/texts.h"

enum {
    MAX_ROW_KEYS = 256 /* every key deepens the expression that compares two rows */
};

/* Where a key of one axis differs from the one before it. */
static struct node *differs_from_previous(struct graph *g, struct tensor x, struct node *previous)
{
    if (keys_need_splitting(&x, 1)) {
        struct split_keys split = keys_split(g, &x, NULL, 1);
        return node_binary(g, OP_OR, differs_from_previous(g, split.keys[0], previous),
                           differs_from_previous(g, split.keys[split.count - 1], previous));
    }
    struct tensor before = tensor_take_rows(g, x, previous);
    struct node *differs =
        node_binary(g, OP_NE, order_code(g, x, false), order_code(g, before, false));
    if (!x.valid)
        return differs;
    return node_binary(g, OP_OR, differs, node_binary(g, OP_NE, x.valid, before.valid));
}

struct tensor distinct_run_starts(struct graph *g, const struct tensor *columns, int count)
{
    struct node *row = node_iota(g, tensor_shape(columns[0]));
    struct node *previous = node_binary_int(g, OP_MAX, node_binary_int(g, OP_SUB, row, 1), 0);
    struct node *is_first = node_binary(g, OP_EQ, row, previous);
    for (int i = 0; i < count && row->count > 0; i++)
        is_first = node_binary(g, OP_OR, is_first, differs_from_previous(g, columns[i], previous));
    return tensor_of(node_pin(g, is_first, tensor_device(columns[0])));
}

struct table distinct_table_rows(struct graph *g, struct table table, struct distinct_runs *runs)
{
    table = table_settle(g, table);
    table.columns = order_keys(g, table.columns, table.n_columns);
    struct node *order = order_rows(g, table, NULL);
    table = table_take_rows(g, table, order);
    struct tensor *columns = table_edit(g, &table);
    struct tensor is_first = distinct_run_starts(g, columns, table.n_columns);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_filter(g, columns[i], is_first);
    *runs = (struct distinct_runs){order, is_first, order->shape};
    return table;
}

struct tensor distinct_elements(struct graph *g, struct tensor x, struct distinct_runs *runs)
{
    struct tensor flat = texts_sorted(g, tensor_flatten(g, x)), sorted = order_sort(g, flat, false);
    struct tensor is_first = distinct_run_starts(g, &sorted, 1);
    *runs = (struct distinct_runs){order_argsort(g, &flat, NULL, 1), is_first, *tensor_shape(x)};
    return tensor_filter(g, sorted, is_first);
}

/* Each element of a slice is a key. */
struct tensor distinct_slices(struct graph *g, struct tensor x, struct distinct_runs *runs)
{
    struct shape rows = {1, {tensor_shape(x)->dims[0]}};
    struct shape row = shape_without_axes(tensor_shape(x), 1);
    int64_t width = shape_count(&row);
    if (width == 0 || width > MAX_ROW_KEYS)
        graph_fail(g, E_LIMIT, "unique compares rows of 1 to %d elements, not of the shape %s",
                   MAX_ROW_KEYS, shape_text(&row).text);
    x = texts_sorted(g, x);
    struct shape as_matrix = {2, {rows.dims[0], width}};
    struct tensor matrix = TENSOR_MOVE(g, x, node_reshape, &as_matrix);
    struct tensor *keys = GRAPH_NEW(g, struct tensor, width);
    for (int i = 0; i < width; i++)
        keys[i] = tensor_flatten(g, TENSOR_MOVE(g, matrix, node_slice, 1, i, 1, 1));
    struct node *order = order_argsort(g, keys, NULL, (int)width);
    for (int i = 0; i < width; i++)
        keys[i] = tensor_take_rows(g, keys[i], order);
    struct tensor is_first = distinct_run_starts(g, keys, (int)width);
    *runs = (struct distinct_runs){order, is_first, rows};
    return tensor_filter(g, tensor_take_rows(g, x, order), is_first);
}

struct tensor distinct_first_rows(struct graph *g, const struct distinct_runs *runs)
{
    return tensor_filter(g, tensor_of(runs->order), runs->is_first);
}

struct tensor distinct_counts(struct graph *g, const struct distinct_runs *runs)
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

struct tensor distinct_inverse(struct graph *g, const struct distinct_runs *runs)
{
    struct node *begun = node_scan(g, node_cast(g, tensor_data(runs->is_first), TYPE_I64), 0);
    struct node *by_row = node_scatter(g, REDUCE_SET, node_blank(g, TYPE_I64, &begun->shape),
                                       runs->order, node_binary_int(g, OP_SUB, begun, 1));
    return tensor_of(node_reshape(g, by_row, &runs->shape));
}
