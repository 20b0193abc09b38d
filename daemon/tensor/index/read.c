/* Reading x[...] from an array, a table or a list. Integers and slices give views, a lone mask
 * gives a pending filter, and index arrays give a gather. */
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/index/index.h"
#include "tensor/index/selection.h"
#include "tensor/literal.h"
#include "tensor/move.h"

static struct tensor filter_by_mask(struct graph *g, struct tensor x, struct tensor mask)
{
    int rank = tensor_rank(mask);
    if (rank != 1 || x.keep != mask.keep) {
        x = tensor_settle(g, x);
        mask = tensor_settle(g, mask);
    }
    mask_check_shape(g, tensor_shape(mask), tensor_shape(x), 0);
    return tensor_filter(g, tensor_merge_leading(g, x, rank), tensor_flatten(g, mask));
}

static struct node *zero_in_place_of(struct graph *g, struct node *node)
{
    return node_pin(g, node_integer(g, node->type, 0), node->device);
}

static struct tensor gather(struct graph *g, struct tensor x, const struct selection *selection)
{
    /* Only a null can index an empty array, but the gather still needs something to read. */
    if (tensor_size(x) == 0)
        x = TENSOR_MOVE(g, tensor_with_valid(x, NULL), zero_in_place_of);
    struct node *positions = selection_positions(g, selection);
    x = TENSOR_MOVE(g, x, node_gather, positions);
    if (selection->valid)
        x.valid = node_broadcast(g, node_both(g, x.valid, selection->valid), &selection->shape);
    return x;
}

static struct tensor index_tensor(struct graph *g, struct tensor x, struct list indices)
{
    struct object only;
    if (indices.count == 1) {
        only = index_prepare(g, indices.items[0]);
        if (index_is_mask(only))
            return filter_by_mask(g, x, only.tensor);
        indices.items = &only;
    }
    x = tensor_settle(g, x);
    struct selection selection = selection_resolve(g, tensor_shape(x), indices);
    if (selection.offsets)
        return gather(g, x, &selection);
    return TENSOR_MOVE(g, x, node_view, &selection.shape, &selection.layout);
}

/* An index that picks rows and leaves their axis: a single row becomes a list of one. */
static struct object prepare_rows(struct graph *g, struct table table, struct object index)
{
    index = index_prepare(g, index);
    if (index.kind == OBJECT_INTEGER) {
        struct object *parts = GRAPH_NEW(g, struct object, 3);
        parts[0] = object_integer(index_resolve(g, index.integer, 0, table_row_count(g, table)));
        parts[1] = object_integer(parts[0].integer + 1);
        return object_list(OBJECT_SLICE, parts, 3);
    }
    if (index.kind == OBJECT_SLICE)
        return index;
    int rank = index.kind == OBJECT_TENSOR ? tensor_rank(index.tensor) : -1;
    if (rank != 1 && (rank != 0 || index_is_mask(index)))
        graph_fail(g, E_SHAPE, "a table's rows are picked along one axis, not by %s",
                   object_describe(g, index));
    return object_tensor(tensor_flatten(g, index.tensor));
}

static struct object index_table(struct graph *g, struct object base, struct list indices)
{
    if (indices.count != 1)
        graph_fail(g, E_SHAPE, "a table takes one index, of columns or of rows, not %d",
                   indices.count);
    struct object index = indices.items[0];
    bool is_text = index.kind == OBJECT_TENSOR && index.tensor.dtype.id == TYPE_STR;
    if (index.kind == OBJECT_STRING || (is_text && tensor_rank(index.tensor) == 0))
        return object_field(g, base, object_to_string(g, index, NULL, "a column's name"));
    struct list names =
        is_text || object_is_sequence(index) ? object_to_items(g, &index) : (struct list){0};
    if (names.count > 0 && (is_text || names.items[0].kind == OBJECT_STRING))
        return object_table(table_select(g, base.table, names));

    index = prepare_rows(g, base.table, index);
    struct tensor *columns = table_edit(g, &base.table);
    for (int i = 0; i < base.table.n_columns; i++)
        columns[i] = index_tensor(g, columns[i], (struct list){1, &index});
    return base;
}

/* Whether picking from the list itself gives what picking from its array would. */
static bool stays_on_host(struct object base, struct list indices)
{
    if (!object_is_sequence(base) || indices.count != 1 ||
        (indices.items[0].kind != OBJECT_INTEGER && indices.items[0].kind != OBJECT_SLICE))
        return false;
    for (int i = 0; base.kind == OBJECT_LIST && i < base.list.count; i++) {
        struct object item = base.list.items[i];
        if (item.kind != base.list.items[0].kind ||
            !(object_is_number(item) || item.kind == OBJECT_STRING))
            return false;
    }
    return true;
}

static struct object index_list(struct graph *g, struct object base, struct object index)
{
    if (index.kind == OBJECT_INTEGER) {
        struct object item = base.list.items[index_resolve(g, index.integer, 0, base.list.count)];
        item.literal &= index.literal;
        return item;
    }
    struct index_range range = slice_resolve(g, index, base.list.count);
    struct object *items = GRAPH_NEW(g, struct object, range.count);
    for (int64_t i = 0; i < range.count; i++)
        items[i] = base.list.items[range.start + i * range.step];
    return object_list(base.kind, items, (int)range.count);
}

struct object object_index(struct graph *g, struct object base, struct list indices)
{
    if (base.kind == OBJECT_TABLE)
        return index_table(g, base, indices);
    if (stays_on_host(base, indices))
        return index_list(g, base, indices.items[0]);
    return object_tensor(index_tensor(g, object_to_tensor(g, base, "what is indexed"), indices));
}
