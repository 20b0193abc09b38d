#include "ir/constant_fold.h"

static bool fold_map(const struct node *node, union scalar *value)
{
    union scalar args[OP_MAX_ARITY];
    for (int i = 0; i < node->n_inputs; i++)
        if (!node_fold(node->inputs[i], &args[i]))
            return false;
    *value = op_apply(node->op, node->type, node->inputs[node->n_inputs - 1]->type, args);
    return true;
}

bool node_fold(const struct node *node, union scalar *value)
{
    union scalar bad;
    switch (node->kind) {
    case NODE_SCALAR:
        *value = node->scalar;
        return true;
    case NODE_MAP:
        return fold_map(node, value);
    case NODE_CHECK:
        return node_fold(node->inputs[1], &bad) && !bad.u && node_fold(node->inputs[0], value);
    default:
        return false;
    }
}
