#include "tensor/carry.h"
#include "ir/caption.h"
#include "ir/row_source.h"
#include "tensor/column_index.h"
#include "tensor/move.h"

static struct node *node_carry(struct graph *g, struct node *node, struct scope_carry *carry)
{
    if (!node || node->id < carry->first_id)
        return node;
    union node_word *copy = node_table_add(g, &carry->copies, node->id);
    if (!copy->pointer) {
        copy->pointer = node_memory(g, node->type, &node->shape, &node->memory);
        node_copy_row_source(g, copy->pointer, node);
        node_copy_caption(g, copy->pointer, node);
    }
    return copy->pointer;
}

static const struct traced_dictionary *
dictionary_carry(struct graph *g, const struct traced_dictionary *old, struct scope_carry *carry)
{
    struct traced_dictionary *copy = GRAPH_NEW(g, struct traced_dictionary, 1);
    copy->kept = graph_hold_dictionary(g, dictionary_ref(old->kept));
    copy->offsets = node_carry(g, old->offsets, carry);
    copy->bytes = node_carry(g, old->bytes, carry);
    copy->picks = node_carry(g, old->picks, carry);
    return copy;
}

static struct tensor tensor_carry(struct graph *g, struct tensor tensor, struct scope_carry *carry)
{
    tensor = TENSOR_MOVE(g, tensor, node_carry, carry);
    tensor.keep = node_carry(g, tensor.keep, carry);
    if (tensor.dictionary)
        tensor.dictionary = dictionary_carry(g, tensor.dictionary, carry);
    return tensor;
}

static struct table table_carry(struct graph *g, struct table table, struct scope_carry *carry)
{
    const char **names = GRAPH_NEW(g, const char *, table.n_columns);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, table.n_columns);
    for (int i = 0; i < table.n_columns; i++) {
        names[i] = graph_printf(g, "%s", table.names[i]);
        columns[i] = tensor_carry(g, table.columns[i], carry);
    }
    return table_indexed(g, (struct table){table.n_columns, names, columns});
}

struct object object_carry(struct graph *g, struct object object, struct scope_carry *carry)
{
    if (object.kind == OBJECT_STRING) {
        object.string = graph_printf(g, "%s", object.string);
    } else if (object.kind == OBJECT_FLOAT) {
        object.written = (struct written_number){0}; /* a replay works out only the float */
    } else if (object.kind == OBJECT_TENSOR) {
        object.tensor = tensor_carry(g, object.tensor, carry);
    } else if (object.kind == OBJECT_TABLE) {
        object.table = table_carry(g, object.table, carry);
    } else if (object_has_items(object)) {
        struct object *items = GRAPH_NEW(g, struct object, object.list.count);
        for (int i = 0; i < object.list.count; i++)
            items[i] = object_carry(g, object.list.items[i], carry);
        object.list.items = items;
    }
    return object;
}
