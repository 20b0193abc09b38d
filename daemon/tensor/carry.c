#include "tensor/carry.h"

#include "tensor/move.h"

static struct node *node_carry(struct graph *g, struct node *node, uint64_t first_id)
{
    if (!node || node->id < first_id)
        return node;
    if (node->visit != g->visit) {
        node->visit = g->visit;
        node->image = node_memory(g, node->type, &node->shape, &node->memory);
        node->image->carried = true;
        node->image->lineage = node->lineage;
    }
    return node->image;
}

static struct tensor tensor_carry(struct graph *g, struct tensor tensor, uint64_t first_id)
{
    tensor = TENSOR_MOVE(g, tensor, node_carry, first_id);
    tensor.keep = node_carry(g, tensor.keep, first_id);
    graph_hold_dictionary(g, dictionary_ref(tensor.dictionary));
    return tensor;
}

static struct table table_carry(struct graph *g, struct table table, uint64_t first_id)
{
    const char **names = GRAPH_NEW(g, const char *, table.n_columns);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, table.n_columns);
    for (int i = 0; i < table.n_columns; i++) {
        names[i] = graph_printf(g, "%s", table.names[i]);
        columns[i] = tensor_carry(g, table.columns[i], first_id);
    }
    return (struct table){table.n_columns, names, columns};
}

struct object object_carry(struct graph *g, struct object object, uint64_t first_id)
{
    if (object.kind == OBJECT_STRING) {
        object.string = graph_printf(g, "%s", object.string);
    } else if (object.kind == OBJECT_TENSOR) {
        object.tensor = tensor_carry(g, object.tensor, first_id);
    } else if (object.kind == OBJECT_TABLE) {
        object.table = table_carry(g, object.table, first_id);
    } else if (object_has_items(object)) {
        struct object *items = GRAPH_NEW(g, struct object, object.list.count);
        for (int i = 0; i < object.list.count; i++)
            items[i] = object_carry(g, object.list.items[i], first_id);
        object.list.items = items;
    }
    return object;
}
