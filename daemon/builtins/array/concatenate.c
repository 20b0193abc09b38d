/* Joining arrays or tables along an axis, and splitting them again. */
#include <inttypes.h>

#include "builtins/families.h"
#include "tensor/axes.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    MAX_CHUNKS = 65536
};

static struct list require_parts(struct graph *g, const struct builtin_call *call)
{
    struct object parts = call->args[0];
    if (!object_is_sequence(parts))
        graph_fail(g, E_TYPE, "%s takes a list, as in %s([a, b]), not %s", call->builtin->name,
                   call->builtin->name, object_describe(g, parts));
    if (parts.list.count == 0)
        graph_fail(g, E_INVALID, "%s needs at least one array", call->builtin->name);
    return parts.list;
}

/* Settled, and of one type. */
static struct tensor *unify_parts(struct graph *g, struct list list, const char *what)
{
    struct tensor *parts = GRAPH_NEW(g, struct tensor, list.count);
    tensors_unify(g, list.items, list.count, parts, what);
    for (int i = 0; i < list.count; i++)
        parts[i] = tensor_settle(g, parts[i]);
    return parts;
}

static void check_joinable(struct graph *g, const struct tensor *parts, int count, int axis)
{
    const struct shape *first = tensor_shape(parts[0]);
    int64_t total = 0;
    for (int i = 0; i < count; i++) {
        struct shape shape = *tensor_shape(parts[i]);
        total += shape.dims[axis];
        shape.dims[axis] = first->dims[axis];
        if (!shape_equal(&shape, first))
            graph_fail(g, E_SHAPE, "cannot concatenate %s and %s along axis %d",
                       shape_text(first).text, shape_text(tensor_shape(parts[i])).text, axis);
        if (total > MAX_ELEMENTS)
            graph_fail(g, E_SHAPE, "the concatenated array is too large");
    }
}

static struct tensor join(struct graph *g, const struct tensor *parts, int count, int axis)
{
    check_joinable(g, parts, count, axis);
    return tensor_concatenate(g, parts, count, axis);
}

/* Of two tables that differ in their number of columns. */
static const char *unshared_column(struct graph *g, struct table a, struct table b)
{
    struct table wide = a.n_columns > b.n_columns ? a : b;
    struct table narrow = table_indexed(g, a.n_columns > b.n_columns ? b : a);
    int column = 0;
    for (; table_find_column(narrow, wide.names[column]) >= 0; column++)
        graph_spend(g, 1);
    return wide.names[column];
}

/* Columns are matched by name, and come in the first table's order. */
static struct object join_tables(struct graph *g, struct list tables)
{
    struct table joined = tables.items[0].table;
    for (int i = 1; i < tables.count; i++) {
        struct object other = tables.items[i];
        if (other.kind != OBJECT_TABLE)
            graph_fail(g, E_TYPE, "cannot concatenate a table and %s", object_describe(g, other));
        if (other.table.n_columns != joined.n_columns)
            graph_fail(
                g, E_SHAPE, "cannot concatenate tables of %d and %d columns: only one has \"%s\"",
                joined.n_columns, other.table.n_columns, unshared_column(g, joined, other.table));
    }
    struct table *indexed = GRAPH_NEW(g, struct table, tables.count);
    for (int i = 0; i < tables.count; i++)
        indexed[i] = table_indexed(g, tables.items[i].table);
    struct tensor *columns = table_edit(g, &joined);
    struct object *pieces = GRAPH_NEW(g, struct object, tables.count);
    for (int column = 0; column < joined.n_columns; column++) {
        for (int i = 0; i < tables.count; i++)
            pieces[i] = object_field(g, object_table(indexed[i]), joined.names[column]);
        struct tensor *parts = unify_parts(g, (struct list){tables.count, pieces},
                                           graph_printf(g, "column \"%s\"", joined.names[column]));
        columns[column] = join(g, parts, tables.count, 0);
    }
    return object_table(joined);
}

static int axis_or_first(struct graph *g, struct object axis, int rank, const char *what)
{
    return object_to_axis(g, object_is_given(axis) ? axis : object_integer(0), rank, what);
}

static struct object trace_concatenate(struct graph *g, const struct builtin_call *call)
{
    struct list list = require_parts(g, call);
    if (list.items[0].kind == OBJECT_TABLE) {
        axis_or_first(g, call->args[1], 1, "the axis of a table");
        return join_tables(g, list);
    }
    struct tensor *parts = unify_parts(g, list, "concatenate");
    if (call->args[1].kind == OBJECT_NULL)
        for (int i = 0; i < list.count; i++)
            parts[i] = tensor_flatten(g, parts[i]);
    int rank = tensor_rank(parts[0]);
    if (rank == 0)
        graph_fail(g, E_SHAPE, "cannot concatenate scalars, which have no axis; use stack");
    int axis = axis_or_first(g, call->args[1], rank, "concatenate's axis");
    return object_tensor(join(g, parts, list.count, axis));
}

static struct object trace_stack(struct graph *g, const struct builtin_call *call)
{
    struct list list = require_parts(g, call);
    struct tensor *parts = unify_parts(g, list, "stack");
    struct shape each = *tensor_shape(parts[0]), layer = each;
    int axis = axis_or_first(g, call->args[1], each.rank + 1, "stack's axis");
    shape_insert_axis(g, &layer, axis, 1);
    for (int i = 0; i < list.count; i++) {
        if (!shape_equal(tensor_shape(parts[i]), &each))
            graph_fail(g, E_SHAPE, "cannot stack %s and %s, whose shapes differ",
                       shape_text(&each).text, shape_text(tensor_shape(parts[i])).text);
        parts[i] = TENSOR_MOVE(g, parts[i], node_reshape, &layer);
    }
    return object_tensor(join(g, parts, list.count, axis));
}

/* Where each chunk starts, and where the last ends. `how` is their number or the places to cut. */
static struct list chunk_bounds(struct graph *g, struct object how, int64_t size)
{
    bool listed = object_is_sequence(how);
    int64_t n = listed ? how.list.count + 1 : object_to_integer(g, how, "chunk's n");
    if (n < 1 || n > MAX_CHUNKS)
        graph_fail(g, n < 1 ? E_INVALID : E_LIMIT, "chunk makes from 1 to %d parts, not %" PRId64,
                   MAX_CHUNKS, n);
    struct object *bounds = GRAPH_NEW(g, struct object, n + 1);
    for (int64_t i = 1; i < n; i++)
        bounds[i] =
            listed ? how.list.items[i - 1] : object_integer(i * (size / n) + MIN(i, size % n));
    return (struct list){(int)n + 1, bounds};
}

static struct object trace_chunk(struct graph *g, const struct builtin_call *call)
{
    struct object x = call->args[0];
    if (x.kind != OBJECT_TABLE)
        x = object_tensor(object_to_array(g, x, "chunk's argument"));
    struct shape shape = x.kind == OBJECT_TABLE ? (struct shape){1, {table_row_count(g, x.table)}}
                                                : *tensor_shape(x.tensor);
    int axis = axis_or_first(g, call->args[2], shape.rank, "chunk's axis");
    struct list bounds = chunk_bounds(g, call->args[1], shape.dims[axis]);

    struct object whole[3] = {0}, part[3] = {0}, indices[MAX_RANK];
    for (int before = 0; before < axis; before++)
        indices[before] = object_list(OBJECT_SLICE, whole, 3);
    indices[axis] = object_list(OBJECT_SLICE, part, 3);
    int count = bounds.count - 1;
    struct object *chunks = GRAPH_NEW(g, struct object, count);
    for (int i = 0; i < count; i++) {
        part[0] = bounds.items[i];
        part[1] = bounds.items[i + 1];
        chunks[i] = object_index(g, x, (struct list){axis + 1, indices});
    }
    return object_list(OBJECT_RESULTS, chunks, count);
}

const struct builtin concatenate_builtins[] = {
    {"concatenate", "arrays, axis=", trace_concatenate, .takes_results = true},
    {"stack", "arrays, axis=", trace_stack, .takes_results = true},
    {"chunk", "x, n, axis=", trace_chunk},
    {0},
};
