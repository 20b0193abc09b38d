#include "tensor/decimal/magnitude.h"

#include "ir/walk.h"

enum {
    STORED_BITS = 4
};

/* Whether the node's elements may be those of that input. Any other node computes its own. */
static bool takes_elements_of(const struct node *node, int input)
{
    switch (node->kind) {
    case NODE_VIEW:
    case NODE_COPY:
    case NODE_TRANSFER:
    case NODE_EXTEND:
    case NODE_PLACE:
    case NODE_OUTPUT:
        return true;
    case NODE_GATHER:
    case NODE_CHECK:
        return input == 0;
    case NODE_MAP:
        return node->op == OP_SELECT && input > 0;
    case NODE_STEP:
        return node->step.spec->kind == STEP_COMPACT && input == 1;
    default:
        return false;
    }
}

static bool is_needed(const struct node *node, int input, const void *context)
{
    (void)context;
    return takes_elements_of(node, input) && !node_note(node, NOTE_MAGNITUDE);
}

/* `found` has that of each node before it in the walk. */
static uint64_t magnitude_of(const struct node *node, const struct node_walk *walk,
                             const uint64_t *found)
{
    const union node_word *note = node_note(node, NOTE_MAGNITUDE);
    if (note)
        return note->scalar.u;
    bool is_known = node->kind == NODE_BLANK;
    uint64_t largest = 0;
    for (int i = 0; i < node->n_inputs; i++) {
        if (takes_elements_of(node, i)) {
            largest = MAX(largest, found[walk_index(walk, node->inputs[i])]);
            is_known = true;
        }
    }
    return is_known ? largest : MAGNITUDE_UNKNOWN;
}

uint64_t magnitude_find(struct graph *g, struct node *plane)
{
    struct node_walk walk = node_walk(g, &plane, 1, is_needed, NULL);
    uint64_t *found = GRAPH_NEW(g, uint64_t, walk.count);
    for (int i = 0; i < walk.count; i++)
        found[i] = magnitude_of(walk.items[i], &walk, found);
    return found[walk_index(&walk, plane)];
}

void magnitude_note(struct graph *g, struct node *plane, uint64_t magnitude)
{
    const union node_word *note = node_note(plane, NOTE_MAGNITUDE);
    if (magnitude <= INT64_MAX && (!note || magnitude < note->scalar.u))
        node_set_note(g, plane, NOTE_MAGNITUDE, (union node_word){.scalar.u = magnitude});
}

uint64_t magnitude_to_store(struct graph *g, struct node *plane)
{
    uint64_t magnitude = MAX(magnitude_find(g, plane), 1);
    if (magnitude > INT64_MAX)
        return 0;
    uint64_t unit = UINT64_C(1) << MAX(64 - __builtin_clzll(magnitude) - STORED_BITS, 0);
    return MIN((magnitude + unit - 1) / unit * unit, INT64_MAX);
}
