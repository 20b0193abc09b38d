#include "ir/array_write.h"

#include "ir/primitives.h"

enum {
    /* A smaller array is copied in less time than a further stage takes. */
    MIN_UNCOPIED_BYTES = 256 << 10,
    /* What is written then passes through memory up to four times. */
    MAX_WRITTEN_SHARE = 4,
};

static struct node *beneath_reshapes(struct node *node)
{
    while (!node->memory.buffer && node_is_reshape(node))
        node = node->inputs[0];
    return node;
}

/* It has no `node` unless `node` is such a write, replaces something, and has yet to run. */
static struct array_write as_write(struct node *node)
{
    if (node->memory.buffer || node->fills_blank)
        return (struct array_write){0};
    if (node->kind == NODE_PLACE)
        return (struct array_write){node, node->inputs[0], node->inputs[1], NULL, node->layout};
    const struct step_spec *spec = node->kind == NODE_OUTPUT ? node->inputs[0]->step.spec : NULL;
    if (!spec || spec->kind != STEP_SCATTER || spec->params.scatter.op != REDUCE_SET)
        return (struct array_write){0};
    return (struct array_write){node, spec->outputs[0].start, spec->fused_inputs[1],
                                spec->fused_inputs[0]};
}

void write_chain_find(struct write_chain *chain, struct node *result)
{
    chain->base = beneath_reshapes(result);
    for (chain->count = 0; chain->count < MAX_CHAINED_WRITES; chain->count++) {
        struct array_write write = as_write(chain->base);
        if (!write.node)
            return;
        chain->writes[chain->count] = write;
        chain->base = beneath_reshapes(write.base);
    }
}

bool copy_is_worth_avoiding(const struct node *array, int64_t n_written)
{
    return (uint64_t)array->count * type_size(array->type) >= MIN_UNCOPIED_BYTES &&
           n_written <= array->count / MAX_WRITTEN_SHARE;
}

int scope_count_holders(struct graph *g, const struct buffer *buffer, uint64_t first_id,
                        const struct node_walk *except)
{
    int count = 0;
    for (const struct node *node = g->scope->nodes; node; node = node->older) {
        graph_spend(g, 1);
        count += node->memory.buffer == buffer && node->id >= first_id &&
                 !(except && node_table_find(&except->indices, node->id));
    }
    return count;
}

static bool is_unrealized(const struct node *node, int input, const void *context)
{
    (void)input;
    (void)context;
    return !node->memory.buffer;
}

struct node_walk node_walk_unrealized(struct graph *g, struct node *const *roots, int count)
{
    return node_walk(g, roots, count, is_unrealized, NULL);
}

/* Whether it reads the chain's base, and none of its writes, which would have to run first. */
static bool reads_only_base(struct graph *g, struct node *operand, const struct write_chain *chain)
{
    struct node_walk walk = node_walk_unrealized(g, &operand, 1);
    if (chain->count && node_table_find(&walk.indices, chain->writes[chain->count - 1].node->id))
        return false;
    for (int i = 0; i < walk.count; i++)
        if (walk.items[i]->memory.buffer == chain->base->memory.buffer)
            return true;
    return false;
}

struct node *node_detach(struct graph *g, struct node *operand, struct node *base)
{
    if (g->differentiates || !copy_is_worth_avoiding(base, operand->count))
        return operand;
    struct write_chain chain;
    write_chain_find(&chain, base);
    const struct buffer *buffer = chain.base->memory.buffer;
    if (!buffer || scope_count_holders(g, buffer, 0, NULL) != buffer->refs ||
        !reads_only_base(g, operand, &chain))
        return operand;
    operand = node_copy(g, operand);
    graph_realize(g, &operand, 1);
    return operand;
}
