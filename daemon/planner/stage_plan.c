#include "planner/stage_plan.h"

/* The number that a node gives a plan at each run, which is therefore not in the stage's key. */
static union scalar scalar_of(const struct node *node)
{
    switch (node->kind) {
    case NODE_PLACE:
        return (union scalar){.i = node->layout.offset};
    case NODE_BLANK:
        return (union scalar){.i = node->spare};
    default:
        return node->number.value;
    }
}

/* One allocation, since this is on the path of every request. */
static struct plan_inputs inputs_new(struct graph *g, const struct stage_places *places)
{
    size_t n_buffers = (size_t)places[INPUT_BUFFER].count;
    size_t n_host_data = (size_t)places[INPUT_HOST_DATA].count;
    size_t n_scalars = (size_t)places[INPUT_SCALAR].count;
    size_t n_checks = (size_t)places[INPUT_CHECK].count;
    struct plan_inputs inputs;
    inputs.buffers =
        graph_alloc(g, 1,
                    n_buffers * sizeof(struct binding) + n_scalars * sizeof(union scalar) +
                        n_checks * sizeof(struct check_description) + n_host_data * sizeof(void *));
    inputs.scalars = (union scalar *)(inputs.buffers + n_buffers);
    inputs.checks = (struct check_description *)(inputs.scalars + n_scalars);
    inputs.host_data = (const void **)(inputs.checks + n_checks);
    return inputs;
}

struct plan_inputs stage_gather_inputs(struct graph *g, const struct stage *stage,
                                       const struct plan *plan)
{
    struct node *const *nodes = stage->nodes.items;
    const struct stage_places *places = plan->inputs;
    struct plan_inputs inputs = inputs_new(g, places);
    for (int i = 0; i < places[INPUT_BUFFER].count; i++) {
        const struct view *memory = &nodes[places[INPUT_BUFFER].items[i]]->memory;
        inputs.buffers[i] = (struct binding){memory->buffer, memory->layout.offset};
    }
    for (int i = 0; i < places[INPUT_HOST_DATA].count; i++)
        inputs.host_data[i] = nodes[places[INPUT_HOST_DATA].items[i]]->data;
    for (int i = 0; i < places[INPUT_SCALAR].count; i++)
        inputs.scalars[i] = scalar_of(nodes[places[INPUT_SCALAR].items[i]]);
    for (int i = 0; i < places[INPUT_CHECK].count; i++) {
        const struct node *node = nodes[places[INPUT_CHECK].items[i]];
        inputs.checks[i] = (struct check_description){node->check.status, node->check.message,
                                                      node->check.site, node->shape};
    }
    return inputs;
}

void stage_take_outputs(const struct stage *stage, const struct plan *plan,
                        const struct binding *outputs)
{
    for (int i = 0; i < plan->outputs.count; i++) {
        struct node *node = stage->nodes.items[plan->outputs.items[i]];
        struct layout layout = layout_contiguous(&node->shape);
        layout.offset = outputs[i].offset;
        node_set_memory(node, outputs[i].buffer, &layout);
        buffer_unref(outputs[i].buffer);
    }
}
