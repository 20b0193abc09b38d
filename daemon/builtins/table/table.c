/* Making tables, and picking their rows and columns. Nothing here moves data: a filter stays
 * pending and the rest are lazy, so a column that nothing uses costs nothing. */
#include <string.h>

#include "builtins/families.h"
#include "relational/describe.h"
#include "tensor/axes.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/index/selection.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    DEFAULT_HEAD_ROWS = 5
};

static struct table table_argument(struct graph *g, const struct builtin_call *call)
{
    if (call->args[0].kind != OBJECT_TABLE)
        graph_fail(g, E_TYPE, "%s takes a table, not %s", call->builtin->name,
                   object_describe(g, call->args[0]));
    return table_indexed(g, call->args[0].table);
}

static void require_distinct_names(struct graph *g, struct table table)
{
    const char *repeat = table_find_repeat(g, table);
    if (repeat)
        graph_fail(g, E_INVALID, "two columns would be named \"%s\"", repeat);
}

static struct object trace_table(struct graph *g, const struct builtin_call *call)
{
    int count = call->n_extra, model = 0;
    if (count == 0)
        graph_fail(g, E_INVALID, "a table needs a column, as in table(a=x)");
    struct tensor *columns = GRAPH_NEW(g, struct tensor, count);
    for (int i = 0; i < count; i++) {
        columns[i] = object_to_tensor(g, call->extra[i], "a column");
        if (tensor_rank(columns[model]) == 0)
            model = i;
    }
    if (tensor_rank(columns[model]) == 0)
        columns[model] = tensor_flatten(g, columns[model]);
    struct table table = table_align(g, call->extra_names, columns, count, model);
    require_distinct_names(g, table);
    return object_table(table);
}

static struct object trace_filter(struct graph *g, const struct builtin_call *call)
{
    struct object mask = object_tensor(object_to_tensor(g, call->args[1], "filter's mask"));
    if (!index_is_mask(mask) || tensor_rank(mask.tensor) != 1)
        graph_fail(g, E_TYPE, "filter's mask must have a bool for each row, not be %s",
                   object_describe(g, mask));
    return object_index(g, call->args[0], (struct list){1, &mask});
}

static struct object trace_take(struct graph *g, const struct builtin_call *call)
{
    struct object x = call->args[0], rows = index_prepare(g, call->args[1]);
    if (rows.kind != OBJECT_INTEGER && (rows.kind != OBJECT_TENSOR || index_is_mask(rows)))
        graph_fail(g, E_TYPE, "take's indices must be integers, not %s", object_describe(g, rows));
    if (x.kind != OBJECT_TABLE)
        x = object_tensor(object_to_tensor(g, x, "take's x"));
    int rank = x.kind == OBJECT_TABLE ? 1 : tensor_rank(x.tensor);
    int axis =
        object_is_given(call->args[2]) ? object_to_axis(g, call->args[2], rank, "take's axis") : 0;
    static const struct object no_bounds[3];
    struct object indices[MAX_RANK];
    for (int i = 0; i < axis; i++)
        indices[i] = object_list(OBJECT_SLICE, no_bounds, 3);
    indices[axis] = rows;
    return object_index(g, x, (struct list){axis + 1, indices});
}

static struct object trace_head(struct graph *g, const struct builtin_call *call)
{
    struct object bounds[3] = {[1] = object_integer(DEFAULT_HEAD_ROWS)};
    if (object_is_given(call->args[1]))
        bounds[1] = object_integer(object_to_integer(g, call->args[1], "head's n"));
    struct object slice = object_list(OBJECT_SLICE, bounds, 3);
    return object_index(g, call->args[0], (struct list){1, &slice});
}

static struct object trace_drop(struct graph *g, const struct builtin_call *call)
{
    struct table table = table_argument(g, call);
    struct list dropped = object_to_items(g, &call->args[1]);
    bool *is_dropped = GRAPH_NEW(g, bool, table.n_columns);
    for (int i = 0; i < dropped.count; i++)
        is_dropped[table_require_column(
            g, table, object_to_string(g, dropped.items[i], NULL, "a column's name"))] = true;
    const char **names = GRAPH_NEW(g, const char *, table.n_columns);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, table.n_columns);
    int count = 0;
    for (int i = 0; i < table.n_columns; i++) {
        names[count] = table.names[i];
        columns[count] = table.columns[i];
        count += !is_dropped[i];
    }
    if (count == 0)
        graph_fail(g, E_INVALID, "drop would leave the table with no columns");
    return object_table((struct table){count, names, columns});
}

/* All the names change at once, so two can swap. */
static struct object trace_rename(struct graph *g, const struct builtin_call *call)
{
    struct table table = table_argument(g, call);
    const char **names = GRAPH_NEW(g, const char *, table.n_columns);
    for (int i = 0; i < call->n_extra; i++) {
        const char *old = object_to_string(g, call->extra[i], NULL, "a column's old name");
        int column = table_require_column(g, table, old);
        if (names[column])
            graph_fail(g, E_INVALID, "column \"%s\" is renamed twice", old);
        names[column] = call->extra_names[i];
    }
    for (int i = 0; i < table.n_columns; i++)
        names[i] = names[i] ? names[i] : table.names[i];
    table.names = names;
    require_distinct_names(g, table);
    return object_table(table);
}

static enum type matrix_type(struct graph *g, struct table table, struct object dtype)
{
    enum type type = TYPE_NONE;
    for (int i = 0; i < table.n_columns; i++) {
        struct dtype own = table.columns[i].dtype;
        own = own.id == TYPE_DECIMAL ? dtype_of(TYPE_F64) : own;
        dtype_require_plain(g, own, graph_printf(g, "matrix's column \"%s\"", table.names[i]));
        type = dtype_promote(g, dtype_of(type), own).id;
    }
    struct dtype chosen = object_to_dtype(g, dtype, dtype_of(type), "matrix's dtype");
    dtype_require_plain(g, chosen, "matrix's dtype");
    return chosen.id;
}

/* `column` as [rows, width]. */
static struct tensor as_block(struct graph *g, struct tensor column)
{
    struct shape row = shape_without_axes(tensor_shape(column), 1);
    struct shape shape = {2, {tensor_shape(column)->dims[0], shape_count(&row)}};
    return TENSOR_MOVE(g, column, node_reshape, &shape);
}

static struct object trace_matrix(struct graph *g, const struct builtin_call *call)
{
    struct table table = table_argument(g, call);
    enum type type = matrix_type(g, table, call->args[1]);
    struct tensor *blocks = GRAPH_NEW(g, struct tensor, table.n_columns);
    for (int i = 0; i < table.n_columns; i++) {
        struct tensor column = tensor_settle(g, table.columns[i]);
        blocks[i] = as_block(g, tensor_cast(g, column, dtype_of(type), !type_is_float(type)));
    }
    return object_tensor(tensor_concatenate(g, blocks, table.n_columns, 1));
}

static struct object trace_describe(struct graph *g, const struct builtin_call *call)
{
    return object_table(describe_table(g, table_argument(g, call)));
}

const struct builtin table_builtins[] = {
    {"table", "**", trace_table},
    {"filter", "x, mask", trace_filter},
    {"take", "x, indices, axis=", trace_take},
    {"head", "x, n=", trace_head},
    {"drop", "t, names", trace_drop},
    {"rename", "t, **", trace_rename},
    {"matrix", "t, dtype=", trace_matrix},
    {"describe", "t", trace_describe},
    {0},
};
