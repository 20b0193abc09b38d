#include "tensor/gradient/variable.h"

#include <stdlib.h>

#include "ir/walk.h"
#include "tensor/columns.h"
#include "tensor/filter.h"

int64_t node_variable(const struct node *node)
{
    if (node->kind == NODE_MEMORY)
        return node_note(node, NOTE_HISTORY) ? (int64_t)node->id : -(int64_t)node->id;
    return node->label == LABEL_CONSTANT ? 0 : node->label;
}

const struct variable_history *node_history(const struct node *node)
{
    const union node_word *note = node->kind == NODE_MEMORY ? node_note(node, NOTE_HISTORY) : NULL;
    return note ? note->pointer : NULL;
}

struct node *node_new_variable(struct graph *g, struct node *node)
{
    bool wanted = g->differentiates && type_is_float(node->type);
    return wanted ? node_label(g, node, (int64_t)g->next_id) : node;
}

struct node *node_constant(struct graph *g, struct node *node)
{
    return g->differentiates ? node_label(g, node, LABEL_CONSTANT) : node;
}

struct tensor tensor_as_variable(struct graph *g, struct tensor tensor)
{
    if (g->differentiates && !node_variable(tensor_data(tensor)))
        tensor.planes[0] = node_new_variable(g, tensor.planes[0]);
    return tensor;
}

struct object object_as_variable(struct graph *g, struct object object)
{
    if (!g->differentiates)
        return object;
    if (object.kind == OBJECT_TENSOR && type_is_float(object.tensor.dtype.id)) {
        object.tensor = tensor_as_variable(g, tensor_settle(g, object.tensor));
    } else if (object.kind == OBJECT_TABLE) {
        struct tensor *columns = table_edit(g, &object.table);
        for (int i = 0; i < object.table.n_columns; i++)
            columns[i] = tensor_as_variable(g, columns[i]);
    } else if (object_is_sequence(object)) {
        struct object *items = GRAPH_NEW(g, struct object, object.list.count);
        for (int i = 0; i < object.list.count; i++)
            items[i] = object_as_variable(g, object.list.items[i]);
        object.list.items = items;
    }
    return object;
}

bool node_varies_with(const struct node *node, int input)
{
    if (node->label == LABEL_CONSTANT || node->inputs[input]->type == TYPE_BOOL)
        return false;
    if (node->kind == NODE_GATHER)
        return input == 0;
    return node->kind != NODE_STEP || input > 0 || !node_step_traits(node)->updates_by_position;
}

/* A variable, and a bit for each carried node that depends on it. Beyond 64 they share bits, which
 * can only add to a history. */
struct variable_influence {
    int64_t variable;
    uint64_t on;
};

struct history_recorder {
    struct node_list carried;
    const struct scope_carry *carry;
    VECTOR(struct variable_influence) influences;
};

static uint64_t bit_of(int carried)
{
    return (uint64_t)1 << (carried % 64);
}

static int64_t variable_of_copy(const struct history_recorder *r, const struct node *carried)
{
    return (int64_t)carried_copy(r->carry, carried)->id;
}

/* A variable of the iteration itself matters later only if it is carried, and then as its copy. */
static void note_influence(struct graph *g, struct history_recorder *r, int64_t variable,
                           uint64_t on)
{
    if (variable < (int64_t)r->carry->first_id) {
        VECTOR_PUSH(g, r->influences, ((struct variable_influence){variable, on}));
        return;
    }
    for (int i = 0; i < r->carried.count; i++) {
        const struct node *node = r->carried.items[i];
        if (node_variable(node) == variable)
            VECTOR_PUSH(g, r->influences,
                        ((struct variable_influence){variable_of_copy(r, node), on}));
    }
}

static bool varies_with(const struct node *node, int input, const void *context)
{
    (void)context;
    return node_varies_with(node, input);
}

static void find_influences(struct graph *g, struct history_recorder *r)
{
    struct node_walk nodes = node_walk(g, r->carried.items, r->carried.count, varies_with, NULL);
    uint64_t *on = GRAPH_NEW(g, uint64_t, nodes.count);
    for (int i = 0; i < r->carried.count; i++)
        on[walk_index(&nodes, r->carried.items[i])] |= bit_of(i);
    for (int i = nodes.count - 1; i >= 0; i--) {
        const struct node *node = nodes.items[i];
        for (int k = 0; k < node->n_inputs; k++)
            if (node_varies_with(node, k))
                on[walk_index(&nodes, node->inputs[k])] |= on[i];
        if (node_variable(node) && type_is_float(node->type))
            note_influence(g, r, node_variable(node), on[i]);
        const struct variable_history *history = node_history(node);
        for (int k = 0; history && k < history->count; k++)
            note_influence(g, r, history->items[k], on[i]);
    }
}

static int compare_influences(const void *a, const void *b)
{
    int64_t x = ((const struct variable_influence *)a)->variable;
    int64_t y = ((const struct variable_influence *)b)->variable;
    return (x > y) - (x < y);
}

/* The influences are sorted. */
static struct variable_history *history_of(struct graph *g, const struct history_recorder *r,
                                           int carried)
{
    struct variable_history *history = GRAPH_NEW(g, struct variable_history, 1);
    int64_t own = variable_of_copy(r, r->carried.items[carried]), last = 0;
    for (int i = 0; i < r->influences.count; i++) {
        struct variable_influence influence = r->influences.items[i];
        if (influence.on & bit_of(carried) && influence.variable != last &&
            influence.variable != own) {
            last = influence.variable;
            VECTOR_PUSH(g, *history, last);
        }
    }
    return history;
}

void histories_record(struct graph *g, struct node_list carried, const struct scope_carry *carry)
{
    struct history_recorder r = {carried, carry};
    find_influences(g, &r);
    if (r.influences.count > 0)
        qsort(r.influences.items, (size_t)r.influences.count, sizeof(struct variable_influence),
              compare_influences);
    for (int i = 0; i < carried.count; i++) {
        bool has_history = r.influences.count > 0 && type_is_float(carried.items[i]->type);
        node_set_note(g, carried_copy(carry, carried.items[i]), NOTE_HISTORY,
                      (union node_word){.pointer = has_history ? history_of(g, &r, i) : NULL});
    }
}
