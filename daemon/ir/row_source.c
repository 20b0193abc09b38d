#include "ir/row_source.h"

#include "ir/primitives.h"

/* The id of the node's row source, or 0. */
static uint64_t source_of(const struct node *node)
{
    const union node_word *note = node_note(node, NOTE_ROW_SOURCE);
    return note ? note->id : 0;
}

static void set_source(struct graph *g, const struct node *node, uint64_t source)
{
    if (source)
        node_set_note(g, node, NOTE_ROW_SOURCE, (union node_word){.id = source});
}

void node_make_row_source(struct graph *g, const struct node *source)
{
    g->has_row_sources = true;
    set_source(g, source, source->id);
}

bool node_has_row_source(const struct node *node, const struct node *source)
{
    return source_of(node) == source->id;
}

void node_inherit_row_source(struct graph *g, const struct node *node)
{
    if ((node->kind == NODE_STEP && !node_step_traits(node)->keeps_points_in_line) ||
        node->kind == NODE_REDUCE)
        return;
    uint64_t newest = 0;
    for (int i = node->kind == NODE_GATHER ? 1 : 0; i < node->n_inputs; i++) {
        uint64_t source = source_of(node->inputs[i]);
        newest = MAX(newest, source);
    }
    set_source(g, node, newest);
}

void node_copy_row_source(struct graph *g, const struct node *to, const struct node *from)
{
    set_source(g, to, source_of(from));
}

struct node *node_line_up(struct graph *g, struct node *node, const struct node *model)
{
    if (source_of(node) >= source_of(model))
        return node;
    node = node_copy(g, node); /* which nothing else shares */
    node_copy_row_source(g, node, model);
    return node;
}
