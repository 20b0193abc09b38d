/* Element-wise nodes and their checks. An operand has the node's shape, or no axes. */
#include <assert.h>

#include "ir/channels_last.h"
#include "ir/node_make.h"
#include "ir/walk.h"

/* A check stays in the user's order, in which it reports its position. */
static bool works_channels_last(const struct node *draft)
{
    for (int i = 0; i < draft->n_inputs; i++)
        if (node_lies_channels_last(draft->inputs[i]))
            return !draft->has_checks;
    return false;
}

static struct node *make_channels_last(struct graph *g, struct node *draft)
{
    for (int i = 0; i < draft->n_inputs; i++) {
        if (draft->inputs[i]->shape.rank == 0)
            continue;
        draft->inputs[i] = node_channels_last(g, draft->inputs[i]);
        draft->shape = draft->inputs[i]->shape;
    }
    return node_channels_first(g, node_make(g, draft));
}

/* Sets the draft's shape from its operands, and broadcasts those to it. */
static struct node *make_elementwise(struct graph *g, struct node *draft)
{
    draft->shape = draft->inputs[0]->shape;
    for (int i = 1; i < draft->n_inputs; i++)
        draft->shape = shape_broadcast(g, &draft->shape, &draft->inputs[i]->shape);
    for (int i = 0; i < draft->n_inputs; i++) {
        if (draft->inputs[i]->shape.rank > 0)
            draft->inputs[i] = node_broadcast(g, draft->inputs[i], &draft->shape);
        draft->has_checks |= draft->inputs[i]->has_checks;
    }
    return works_channels_last(draft) ? make_channels_last(g, draft) : node_make(g, draft);
}

struct node *node_map(struct graph *g, enum op op, enum type type, struct node *const *operands)
{
    struct node *inputs[OP_MAX_ARITY] = {operands[0]};
    int arity = op_arity(op);
    for (int i = 1; i < arity; i++)
        inputs[i] = operands[i];
    return make_elementwise(
        g, &(struct node){
               .kind = NODE_MAP, .type = type, .op = op, .n_inputs = arity, .inputs = inputs});
}

struct node *node_unary(struct graph *g, enum op op, struct node *a)
{
    return node_map(g, op, op == OP_HASH ? TYPE_U64 : a->type, (struct node *[3]){a});
}

struct node *node_binary(struct graph *g, enum op op, struct node *a, struct node *b)
{
    assert(a->type == b->type);
    bool compares = op == OP_EQ || op == OP_NE || op == OP_LT || op == OP_LE;
    return node_map(g, op, compares ? TYPE_BOOL : a->type, (struct node *[3]){a, b});
}

struct node *node_binary_int(struct graph *g, enum op op, struct node *a, int64_t b)
{
    return node_binary(g, op, a, node_integer(g, a->type, b));
}

struct node *node_select(struct graph *g, struct node *condition, struct node *a, struct node *b)
{
    assert(condition->type == TYPE_BOOL && a->type == b->type);
    return node_map(g, OP_SELECT, a->type, (struct node *[]){condition, a, b});
}

struct node *node_cast(struct graph *g, struct node *a, enum type type)
{
    if (a->type == type)
        return a;
    if (a->kind != NODE_SCALAR)
        return node_map(g, OP_CAST, type, (struct node *[3]){a});
    struct free_number cast = {FREE_APPLIED, type,
                               a->type,      OP_CAST,
                               {a->number},  op_apply(OP_CAST, type, a->type, &a->number.value)};
    return node_free_scalar(g, type, (struct free_operand){free_number_add(g, &cast), cast.value});
}

struct node *node_both(struct graph *g, struct node *a, struct node *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return node_binary(g, OP_AND, a, b);
}

struct node *node_check(struct graph *g, struct node *value, struct node *bad, enum status status,
                        const char *message)
{
    assert(bad->type == TYPE_BOOL);
    return make_elementwise(g, &(struct node){.kind = NODE_CHECK,
                                              .type = value->type,
                                              .check = {status, message, g->site},
                                              .has_checks = true,
                                              .n_inputs = 2,
                                              .inputs = (struct node *[]){value, bad}});
}

/* Whether an input has checks yet to run, and is used element for element. */
static bool leads_to_checks(const struct node *node, int input, const void *context)
{
    (void)context;
    const struct node *next = node->inputs[input];
    return next->has_checks && !next->memory.buffer && next->count == node->count &&
           (node->kind != NODE_GATHER || input == 1);
}

/* Where both are stretched, as the indices and the mask are in x[indices][mask], each element of
 * the view's input lies within one row of the mask's. */
static struct node *guarded_stretch(struct graph *g, struct node *view, struct node *mask)
{
    struct node *input = view->inputs[0];
    if (!node_is_stretch(mask) || input->count % mask->inputs[0]->count != 0)
        return view;
    int64_t n_rows = mask->inputs[0]->count;
    input =
        node_guard(g, node_reshape(g, input, &(struct shape){2, {n_rows, input->count / n_rows}}),
                   node_reshape(g, mask->inputs[0], &(struct shape){2, {n_rows, 1}}));
    return node_view(g, input, &view->shape, &view->layout);
}

/* `copies` has the guarded copy of each node that comes before `node` in `walk`. */
static struct node *guarded_copy(struct graph *g, struct node *node, struct node *mask,
                                 const struct node_walk *walk, struct node *const *copies)
{
    if (node_is_stretch(node))
        return guarded_stretch(g, node, mask);
    struct node *inputs[OP_MAX_ARITY] = {0};
    for (int i = 0; i < node->n_inputs; i++)
        inputs[i] = leads_to_checks(node, i, NULL) ? copies[walk_index(walk, node->inputs[i])]
                                                   : node->inputs[i];
    if (node->kind == NODE_CHECK)
        inputs[1] = node_both(g, inputs[1], node_reshape(g, mask, &node->shape));
    struct node draft = *node;
    draft.inputs = inputs;
    if (!draft.device)
        draft.device = mask->device;
    return node_make(g, &draft);
}

struct node *node_guard(struct graph *g, struct node *node, struct node *mask)
{
    if (!node->has_checks || node->memory.buffer)
        return node;
    mask = node_broadcast(g, mask, &node->shape);
    struct node_walk walk = node_walk(g, &node, 1, leads_to_checks, NULL);
    struct node **copies = GRAPH_NEW(g, struct node *, walk.count);
    for (int i = 0; i < walk.count; i++)
        copies[i] = guarded_copy(g, walk.items[i], mask, &walk, copies);
    return copies[walk_index(&walk, node)];
}
