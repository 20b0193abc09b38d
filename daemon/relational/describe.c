#include "relational/describe.h"

#include "relational/quantile.h"
#include "tensor/axis_grouping.h"
#include "tensor/cast.h"
#include "tensor/columns.h"
#include "tensor/literal.h"
#include "tensor/move.h"

enum {
    STATISTIC_COLUMN,
    STATISTIC_TYPE,
    STATISTIC_COUNT,
    STATISTIC_NULLS,
    STATISTIC_MEAN,
    STATISTIC_STD,
    STATISTIC_QUANTILES,
    N_QUANTILES = 5,
    N_STATISTICS = STATISTIC_QUANTILES + N_QUANTILES
};

static const char *const names[N_STATISTICS] = {"column", "type", "count",  "nulls", "mean", "std",
                                                "min",    "q25",  "median", "q75",   "max"};

static struct tensor aggregate_all(struct graph *g, enum aggregate kind, struct tensor x)
{
    struct axis_grouping all = axis_grouping(tensor_shape(x), 1);
    return aggregate_apply(g, &all.grouping, kind, x, 1, "describe's column");
}

/* Fills in a tensor of one element for each statistic from STATISTIC_COUNT on. */
static void describe_column(struct graph *g, struct tensor x, struct tensor *row)
{
    row[STATISTIC_COUNT] = aggregate_all(g, AGGREGATE_COUNT, x);
    struct node *count = tensor_data(row[STATISTIC_COUNT]);
    row[STATISTIC_NULLS] =
        tensor_of(node_binary(g, OP_SUB, node_integer(g, TYPE_I64, tensor_size(x)), count));
    if (!type_is_plain(x.dtype.id) && x.dtype.id != TYPE_DECIMAL) {
        struct node *none = node_binary(g, OP_NE, count, count);
        for (int i = STATISTIC_MEAN; i < N_STATISTICS; i++)
            row[i] = tensor_with_valid(tensor_of(node_cast(g, none, TYPE_F64)), none);
        return;
    }
    x = tensor_cast(g, x, dtype_of(TYPE_F64), false);
    row[STATISTIC_MEAN] = aggregate_all(g, AGGREGATE_MEAN, x);
    row[STATISTIC_STD] =
        tensor_with_valid(aggregate_all(g, AGGREGATE_STD, x),
                          node_binary(g, OP_LT, node_integer(g, TYPE_I64, 1), count));
    const struct shape shape = {1, {N_QUANTILES}};
    struct node *fractions =
        node_binary_int(g, OP_DIV, node_cast(g, node_iota(g, &shape), TYPE_F64), N_QUANTILES - 1);
    struct tensor quantiles =
        tensor_flatten(g, quantile_along_axes(g, x, 1, fractions, QUANTILE_LINEAR));
    for (int i = 0; i < N_QUANTILES; i++)
        row[STATISTIC_QUANTILES + i] = TENSOR_MOVE(g, quantiles, node_slice, 0, i, 1, 1);
}

static struct tensor list_texts(struct graph *g, struct table table, bool lists_types)
{
    struct object *items = GRAPH_NEW(g, struct object, table.n_columns);
    for (int i = 0; i < table.n_columns; i++) {
        const char *text = lists_types
                               ? graph_printf(g, "%s", dtype_name(table.columns[i].dtype).text)
                               : table.names[i];
        items[i] = (struct object){OBJECT_STRING, .string = text};
    }
    return object_to_tensor(g, object_list(OBJECT_LIST, items, table.n_columns), "describe");
}

struct table describe_table(struct graph *g, struct table table)
{
    table = table_settle(g, table);
    int count = table.n_columns;
    struct tensor *cells = GRAPH_NEW(g, struct tensor, (int64_t)N_STATISTICS * count);
    for (int i = 0; i < count; i++) {
        struct tensor row[N_STATISTICS];
        describe_column(g, tensor_flatten(g, table.columns[i]), row);
        for (int statistic = STATISTIC_COUNT; statistic < N_STATISTICS; statistic++)
            cells[statistic * count + i] = row[statistic];
    }
    struct tensor *columns = GRAPH_NEW(g, struct tensor, N_STATISTICS);
    columns[STATISTIC_COLUMN] = list_texts(g, table, false);
    columns[STATISTIC_TYPE] = list_texts(g, table, true);
    for (int statistic = STATISTIC_COUNT; statistic < N_STATISTICS; statistic++)
        columns[statistic] = tensor_concatenate(g, &cells[statistic * count], count, 0);
    return table_align(g, names, columns, N_STATISTICS, STATISTIC_COUNT);
}
