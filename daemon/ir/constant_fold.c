#include "ir/constant_fold.h"

enum {
    MAX_VISITS = 1024 /* which bounds the stack, and the time where nodes are shared */
};

static bool fold_node(const struct node *node, union scalar *value, int *n_visits);

static bool fold_map(const struct node *node, union scalar *value, int *n_visits)
{
    union scalar args[OP_MAX_ARITY];
    for (int i = 0; i < node->n_inputs; i++)
        if (!fold_node(node->inputs[i], &args[i], n_visits))
            return false;
    *value = op_apply(node->op, node->type, node->inputs[node->n_inputs - 1]->type, args);
    return true;
}

static bool fold_node(const struct node *node, union scalar *value, int *n_visits)
{
    union scalar bad;
    if (++*n_visits > MAX_VISITS)
        return false;
    switch (node->kind) {
    case NODE_SCALAR:
        *value = node->scalar;
        return true;
    case NODE_MAP:
        return fold_map(node, value, n_visits);
    case NODE_CHECK:
        return fold_node(node->inputs[1], &bad, n_visits) && !bad.u &&
               fold_node(node->inputs[0], value, n_visits);
    default:
        return false;
    }
}

bool node_fold(const struct node *node, union scalar *value)
{
    return fold_node(node, value, &(int){0});
}
