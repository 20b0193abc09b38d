#include "ir/caption.h"

#include "ir/dry_run.h"

const struct node_caption *node_caption_find(const struct node *node)
{
    const union node_word *note = node_note(node, NOTE_CAPTION);
    return note ? note->pointer : NULL;
}

struct node_caption *node_caption_add(struct graph *g, const struct node *node)
{
    const union node_word *note = node_note(node, NOTE_CAPTION);
    if (note)
        return note->pointer;
    struct scope *current = g->scope;
    g->scope = &g->root;
    struct node_caption *caption = GRAPH_NEW(g, struct node_caption, 1);
    g->scope = current;
    node_set_note(g, node, NOTE_CAPTION, (union node_word){.pointer = caption});
    return caption;
}

void node_copy_caption(struct graph *g, const struct node *to, const struct node *from)
{
    const union node_word *note = node_note(from, NOTE_CAPTION);
    if (note)
        node_set_note(g, to, NOTE_CAPTION, *note);
}

/* How some nodes have one size. */
struct size_evidence {
    bool as_exact, as_estimate;
    bool has_any_estimate;
};

static void weigh_node(struct size_evidence *evidence, const struct node *node, int64_t size)
{
    const struct node_caption *caption = node_caption_find(node);
    unsigned estimated = caption ? caption->estimated_axes : 0;
    evidence->has_any_estimate |= estimated != 0;
    for (int axis = 0; axis < node->shape.rank; axis++)
        if (node->shape.dims[axis] == size)
            *(estimated >> axis & 1 ? &evidence->as_estimate : &evidence->as_exact) = true;
}

static bool inherits_estimate(const struct graph *g, const struct node *node, int64_t size)
{
    const struct node *maker = node->kind == NODE_OUTPUT ? node->inputs[0] : node;
    struct size_evidence evidence = {0};
    for (int i = maker->kind == NODE_GATHER ? 1 : 0; i < maker->n_inputs; i++)
        weigh_node(&evidence, maker->inputs[i], size);
    if (size <= 1 || evidence.as_exact)
        return false;
    return evidence.has_any_estimate || node_table_find(&g->dry->estimated_sizes, (uint64_t)size);
}

void node_inherit_estimates(struct graph *g, const struct node *node)
{
    if (g->dry->n_estimates == 0 || node->kind == NODE_MEMORY || node->kind == NODE_DATA)
        return;
    for (int axis = 0; axis < node->shape.rank; axis++)
        if (inherits_estimate(g, node, node->shape.dims[axis]))
            node_caption_add(g, node)->estimated_axes |= 1U << axis;
}

bool node_size_is_estimate(const struct graph *g, const struct node *node, int64_t size)
{
    struct size_evidence own = {0};
    weigh_node(&own, node, size);
    return own.as_estimate || (!own.as_exact && inherits_estimate(g, node, size));
}
