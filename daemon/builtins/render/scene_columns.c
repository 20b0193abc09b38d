/* Reading the columns of the tables that describe a scene, with errors that name them. */
#include <inttypes.h>
#include <string.h>

#include "builtins/render/render.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/literal.h"

static struct table table_of_one(struct graph *g, struct object object, const char *name,
                                 const char *what)
{
    const char **names = GRAPH_NEW(g, const char *, 1);
    struct tensor *column = GRAPH_NEW(g, struct tensor, 1);
    *names = name;
    *column = object_to_array(g, object, what);
    if (tensor_rank(*column) == 0)
        graph_fail(g, E_SHAPE, "%s must be a table or have rows, not be %s", what,
                   object_describe(g, object));
    return (struct table){1, names, column};
}

struct scene_table scene_table_of(struct graph *g, struct object object, const char *only,
                                  const char *what)
{
    if (object.kind != OBJECT_TABLE && !only)
        graph_fail(g, E_TYPE, "%s must be a table, not %s", what, object_describe(g, object));
    struct table table =
        object.kind == OBJECT_TABLE ? object.table : table_of_one(g, object, only, what);
    if (only)
        table_require_column(g, table, only);
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_settle(g, columns[i]);
    int64_t count = tensor_shape(columns[0])->dims[0];
    if (count > SCENE_MAX_ROWS)
        graph_fail(g, E_LIMIT, "%s have %" PRId64 " rows; the most is %d", what, count,
                   SCENE_MAX_ROWS);
    return (struct scene_table){table, count, what};
}

struct tensor scene_table_find(struct scene_table rows, const char *name)
{
    for (int i = 0; i < rows.table.n_columns; i++)
        if (strcmp(rows.table.names[i], name) == 0)
            return rows.table.columns[i];
    return (struct tensor){0};
}

const char *scene_table_name(struct graph *g, struct scene_table rows, const char *name)
{
    return graph_printf(g, "the %s of %s", name, rows.what);
}

struct tensor scene_table_numbers(struct graph *g, struct scene_table rows, const char *name,
                                  int least, int most)
{
    struct tensor column = scene_table_find(rows, name);
    if (!column.planes[0])
        return column;
    const struct shape *shape = tensor_shape(column);
    bool fits = most == 0 ? shape->rank == 1
                          : shape->rank == 2 && shape->dims[1] >= least && shape->dims[1] <= most;
    if (fits && type_is_plain(column.dtype.id))
        return column;
    const char *wanted = most == 0       ? "[n]"
                         : least == most ? graph_printf(g, "[n, %d]", most)
                                         : graph_printf(g, "[n, %d] or [n, %d]", least, most);
    graph_fail(g, fits ? E_TYPE : E_SHAPE, "%s must be numbers of shape %s, not %s",
               scene_table_name(g, rows, name), wanted, object_describe(g, object_tensor(column)));
}

struct node *without_nulls(struct graph *g, struct tensor tensor, const char *what)
{
    if (!tensor.valid)
        return tensor_data(tensor);
    return node_check(g, tensor_data(tensor), node_unary(g, OP_NOT, tensor.valid), E_VALUE,
                      graph_printf(g, "there is a null in %s", what));
}

struct node *indices_within(struct graph *g, struct tensor tensor, int64_t least, int64_t end,
                            const char *what)
{
    if (!type_is_integer(tensor.dtype.id))
        graph_fail(g, E_TYPE, "%s must be integers, not %s", what, dtype_name(tensor.dtype).text);
    struct node *wide = node_cast(g, tensor_data(tensor), TYPE_I64);
    struct node *low = node_binary_int(g, OP_LT, wide, type_is_signed(tensor.dtype.id) ? least : 0);
    struct node *high = node_binary(g, OP_LE, node_integer(g, TYPE_I64, end), wide);
    struct node *bad = node_both(g, node_binary(g, OP_OR, low, high), tensor.valid);
    return node_check(g, node_cast(g, tensor_data(tensor), TYPE_I32), bad, E_RANGE,
                      graph_printf(g,
                                   "%s must be below %" PRId64 " and at least %" PRId64
                                   ", but one is out of range",
                                   what, end, least));
}
