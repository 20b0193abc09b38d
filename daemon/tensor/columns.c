/* Reading and replacing a table's columns. Neither applies a pending filter needlessly. */
#include "tensor/columns.h"

#include <inttypes.h>
#include <string.h>

#include "lang/ast.h"
#include "lang/habits.h"
#include "proto/near_name.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

enum {
    MAX_LISTED_COLUMNS = 40
};

const char *column_text(struct graph *g, const char *name)
{
    struct error err = {0};
    bool is_name = name_check(name, strlen(name), &err) == OK;
    error_clear(&err);
    return graph_printf(g, is_name ? "t.%s" : strchr(name, '"') ? "t['%s']" : "t[\"%s\"]", name);
}

static const char *column_advice(struct graph *g, struct table table, const char *name)
{
    struct near_name near = {name};
    for (int i = 0; i < table.n_columns; i++)
        near_name_consider(&near, table.names[i]);
    const char *ours = habit_find(HABIT_TABLE_ATTRIBUTE, name);
    if (ours && !near.best)
        return graph_printf(g, "; for .%s write %s", name, ours);
    return graph_printf(g, "%s", near_name_question(&near).text);
}

int table_require_column(struct graph *g, struct table table, const char *name)
{
    graph_spend(g, 1);
    int found = table_find_column(table, name);
    if (found >= 0)
        return found;
    const char *listed = table.names[0];
    for (int i = 1; i < MIN(table.n_columns, MAX_LISTED_COLUMNS); i++)
        listed = graph_printf(g, "%s, %s", listed, table.names[i]);
    graph_fail(g, E_NOT_FOUND, "the table has no column \"%s\"; it has %s%s%s", name, listed,
               table.n_columns > MAX_LISTED_COLUMNS ? ", ..." : "", column_advice(g, table, name));
}

const char *table_find_repeat(struct graph *g, struct table table)
{
    table = table_indexed(g, table);
    for (int i = 0; i < table.n_columns; i++, graph_spend(g, 1))
        if (table_find_column(table, table.names[i]) != i)
            return table.names[i];
    return NULL;
}

struct tensor *table_edit(struct graph *g, struct table *table)
{
    struct tensor *columns = GRAPH_NEW(g, struct tensor, table->n_columns);
    memcpy(columns, table->columns, (size_t)table->n_columns * sizeof *columns);
    table->columns = columns;
    return columns;
}

struct table table_select(struct graph *g, struct table table, struct list names)
{
    const char **chosen_names = GRAPH_NEW(g, const char *, names.count);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, names.count);
    bool *taken = GRAPH_NEW(g, bool, table.n_columns);
    table = table_indexed(g, table);
    for (int i = 0; i < names.count; i++) {
        const char *name = object_to_string(g, names.items[i], NULL, "a column's name");
        int column = table_require_column(g, table, name);
        if (taken[column])
            graph_fail(g, E_INVALID, "column \"%s\" is chosen twice", name);
        taken[column] = true;
        chosen_names[i] = name;
        columns[i] = table.columns[column];
    }
    return table_indexed(g, (struct table){names.count, chosen_names, columns});
}

int64_t table_row_count(struct graph *g, struct table table)
{
    return tensor_shape(tensor_settle(g, table.columns[0]))->dims[0];
}

static struct table require_table(struct graph *g, struct object base, const char *name)
{
    base = object_sole(base);
    if (base.kind == OBJECT_TABLE)
        return base.table;
    const char *ours = habit_find(HABIT_ATTRIBUTE, name);
    graph_fail(g, E_TYPE, "only a table has columns, so %s has no \"%s\"%s%s",
               object_describe(g, base), name, ours ? "; write " : "", ours ? ours : "");
}

struct object object_field(struct graph *g, struct object base, const char *name)
{
    struct table table = require_table(g, base, name);
    return object_tensor(table.columns[table_require_column(g, table, name)]);
}

/* `column` with the rows, filter and device of `model`. A scalar fills it. */
static struct tensor fit_column(struct graph *g, struct tensor column, struct tensor model,
                                const char *name)
{
    struct shape rows = {1, {tensor_shape(model)->dims[0]}};
    if (tensor_rank(column) == 0)
        column = TENSOR_MOVE(g, column, node_broadcast, &rows);
    if (tensor_shape(column)->dims[0] != rows.dims[0])
        graph_fail(g, E_SHAPE, "column \"%s\" has %" PRId64 " rows, but the table has %" PRId64,
                   name, tensor_shape(column)->dims[0], rows.dims[0]);
    struct device *own = tensor_device(column), *device = tensor_device(model);
    if (own && device && own != device)
        graph_fail(g, E_DEVICE, "column \"%s\" is on %s, but the table is on %s", name,
                   device_info(own)->name, device_info(device)->name);
    column.keep = model.keep;
    return TENSOR_MOVE(g, column, node_pin, device);
}

struct table table_align(struct graph *g, const char *const *names, struct tensor *columns,
                         int count, int model)
{
    bool settle = false;
    for (int i = 0; i < count; i++)
        settle |= tensor_rank(columns[i]) > 0 && columns[i].keep != columns[model].keep;
    for (int i = 0; settle && i < count; i++)
        columns[i] = tensor_settle(g, columns[i]);
    for (int i = 0; i < count && !tensor_device(columns[model]); i++)
        columns[model] = TENSOR_MOVE(g, columns[model], node_pin, tensor_device(columns[i]));
    for (int i = 0; i < count; i++)
        columns[i] = fit_column(g, columns[i], columns[model], names[i]);
    return (struct table){count, names, columns};
}

static struct table copy_with_room(struct graph *g, struct table table, int room)
{
    const char **names = GRAPH_NEW(g, const char *, room);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, room);
    memcpy(names, table.names, (size_t)table.n_columns * sizeof *names);
    memcpy(columns, table.columns, (size_t)table.n_columns * sizeof *columns);
    return table_indexed_with_room(g, (struct table){table.n_columns, names, columns}, room);
}

/* Whether the table's columns must lose their filter or gain a device for `column` to join them. */
static bool changes_others(struct tensor column, struct tensor model)
{
    return (tensor_rank(column) > 0 && model.keep && column.keep != model.keep) ||
           (!tensor_device(model) && tensor_device(column));
}

bool table_set_column(struct graph *g, struct table *table, int *room, const char *name,
                      struct tensor column)
{
    int count = table->n_columns;
    bool is_copied = *room <= count;
    if (is_copied) {
        *room = *room ? 2 * count : count + 1;
        *table = copy_with_room(g, *table, *room);
    }
    const char **names = (const char **)table->names;
    struct tensor *columns = (struct tensor *)table->columns;
    names[count] = name;
    columns[count] = column;
    bool aligns_all = is_copied || changes_others(column, columns[0]);
    if (aligns_all)
        table_align(g, names, columns, count + 1, 0);
    else
        columns[count] =
            fit_column(g, column.keep == columns[0].keep ? column : tensor_settle(g, column),
                       columns[0], name);
    int replaced = table_find_column(*table, name);
    if (replaced >= 0) {
        columns[replaced] = columns[count];
    } else {
        table->n_columns++;
        table_index_last(*table);
    }
    return aligns_all;
}

struct object object_with_field(struct graph *g, struct object base, const char *name,
                                struct object value)
{
    struct table table = require_table(g, base, name);
    table_set_column(g, &table, &(int){0}, name, object_to_tensor(g, value, "a column"));
    return object_table(table);
}

struct table table_settle(struct graph *g, struct table table)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_settle(g, columns[i]);
    return table;
}

struct table table_take_rows(struct graph *g, struct table table, struct node *rows)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_take_rows(g, columns[i], rows);
    return table;
}
