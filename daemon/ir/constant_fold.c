#include "ir/constant_fold.h"

enum {
    MAX_VISITS = 1024 /* which bounds the stack, and the time where nodes are shared */
};

static bool fold_node(struct graph *g, const struct node *node, struct free_operand *result,
                      int *n_visits);

static bool fold_map(struct graph *g, const struct node *node, struct free_operand *result,
                     int *n_visits)
{
    struct free_number number = {FREE_APPLIED, node->type, node->inputs[node->n_inputs - 1]->type,
                                 node->op};
    union scalar args[OP_MAX_ARITY];
    for (int i = 0; i < node->n_inputs; i++) {
        if (!fold_node(g, node->inputs[i], &number.operands[i], n_visits))
            return false;
        args[i] = number.operands[i].value;
    }
    number.value = op_apply(number.op, number.type, number.operand_type, args);
    *result = (struct free_operand){free_number_add(g, &number), number.value};
    return true;
}

static bool fold_node(struct graph *g, const struct node *node, struct free_operand *result,
                      int *n_visits)
{
    struct free_operand bad;
    if (++*n_visits > MAX_VISITS)
        return false;
    switch (node->kind) {
    case NODE_SCALAR:
        *result = node->number;
        return true;
    case NODE_MAP:
        return fold_map(g, node, result, n_visits);
    case NODE_CHECK:
        if (!fold_node(g, node->inputs[1], &bad, n_visits))
            return false;
        free_number_pin(g, bad.free);
        return !bad.value.u && fold_node(g, node->inputs[0], result, n_visits);
    default:
        return false;
    }
}

bool node_fold_free(struct graph *g, const struct node *node, struct free_operand *result)
{
    return fold_node(g, node, result, &(int){0});
}

bool node_fold(struct graph *g, const struct node *node, union scalar *value)
{
    struct free_operand result;
    if (!node_fold_free(g, node, &result))
        return false;
    free_number_pin(g, result.free);
    *value = result.value;
    return true;
}
