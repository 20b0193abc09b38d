#include "ir/host_array.h"

#include <string.h>

#include "ir/primitives.h"
#include "ops/scalar.h"

enum {
    MAX_COUNT = 256,
    MAX_VISITS = 256, /* which bounds the stack, and the time where nodes are shared */
};

static const enum op reduce_ops[] = {
    [REDUCE_SUM] = OP_ADD, [REDUCE_PROD] = OP_MUL, [REDUCE_MIN] = OP_MIN, [REDUCE_MAX] = OP_MAX};

static bool has_reference(const struct node *node)
{
    switch (node->kind) {
    case NODE_SCALAR:
        return !node->number.free;
    case NODE_REDUCE:
        return node->reduce.op < ARRAY_LEN(reduce_ops);
    case NODE_DATA:
    case NODE_IOTA:
    case NODE_BLANK:
    case NODE_MAP:
    case NODE_CHECK:
    case NODE_VIEW:
    case NODE_GATHER:
    case NODE_PLACE:
        return true;
    default:
        return false;
    }
}

static bool is_known(const struct node *node, int *n_visits)
{
    if (++*n_visits > MAX_VISITS || node->count > MAX_COUNT || !has_reference(node))
        return false;
    for (int i = 0; i < node->n_inputs; i++)
        if (!is_known(node->inputs[i], n_visits))
            return false;
    return true;
}

/* Where `layout` puts element `position` of `shape`. */
static int64_t place_of(const struct layout *layout, const struct shape *shape, int64_t position)
{
    int64_t place = layout->offset;
    for (int axis = shape->rank - 1; axis >= 0; axis--) {
        place += position % shape->dims[axis] * layout->strides[axis];
        position /= shape->dims[axis];
    }
    return place;
}

/* Of an element-wise node's operand, which may have no axes. */
static union scalar operand_at(const struct node *node, const union scalar *const *inputs,
                               int input, int64_t position)
{
    return inputs[input][node->inputs[input]->shape.rank ? position : 0];
}

static union scalar element_at(const struct node *node, const union scalar *const *inputs,
                               int64_t position)
{
    union scalar operands[OP_MAX_ARITY];
    switch (node->kind) {
    case NODE_SCALAR:
        return node->number.value;
    case NODE_DATA:
        return scalar_load(node->type,
                           (const char *)node->data + (size_t)position * type_size(node->type));
    case NODE_IOTA:
        return (union scalar){.i = position};
    case NODE_MAP:
        for (int i = 0; i < node->n_inputs; i++)
            operands[i] = operand_at(node, inputs, i, position);
        return op_apply(node->op, node->type, node->inputs[node->n_inputs - 1]->type, operands);
    case NODE_CHECK:
    case NODE_PLACE:
        return operand_at(node, inputs, 0, position);
    case NODE_VIEW:
        return inputs[0][place_of(&node->layout, &node->shape, position)];
    case NODE_GATHER:
        return inputs[0][inputs[1][position].i];
    case NODE_REDUCE:
        if (node->reduce.op == REDUCE_MIN || node->reduce.op == REDUCE_MAX)
            return (node->reduce.op == REDUCE_MIN ? scalar_highest : scalar_lowest)(node->type);
        return scalar_cast(node->type, TYPE_I64,
                           (union scalar){.i = node->reduce.op == REDUCE_PROD});
    default:
        return (union scalar){0};
    }
}

static void reduce_into(const struct node *node, const union scalar *const *inputs,
                        union scalar *results)
{
    const struct node *terms = node->inputs[0];
    struct layout layout = layout_contiguous(&node->shape);
    for (int axis = 0; axis < node->shape.rank; axis++)
        if (node->reduce.axes >> axis & 1)
            layout.strides[axis] = 0;
    for (int64_t i = 0; i < terms->count; i++) {
        union scalar *result = &results[place_of(&layout, &terms->shape, i)];
        if (!inputs[1] || inputs[1][i].u)
            *result = op_apply(reduce_ops[node->reduce.op], node->type, node->type,
                               (union scalar[]){*result, inputs[0][i]});
    }
}

static const union scalar *evaluate(struct graph *g, const struct node *node)
{
    const union scalar **inputs = GRAPH_NEW(g, const union scalar *, OP_MAX_ARITY);
    for (int i = 0; i < node->n_inputs; i++)
        if (!(inputs[i] = evaluate(g, node->inputs[i])))
            return NULL;
    union scalar *elements = GRAPH_NEW(g, union scalar, node->count + 1);
    for (int64_t i = 0; i < node->count; i++) {
        if (node->kind == NODE_CHECK && operand_at(node, inputs, 1, i).u)
            return NULL;
        elements[i] = element_at(node, inputs, i);
    }
    for (int64_t i = 0; node->kind == NODE_PLACE && i < node->inputs[1]->count; i++)
        elements[place_of(&node->layout, &node->inputs[1]->shape, i)] = inputs[1][i];
    if (node->kind == NODE_REDUCE)
        reduce_into(node, inputs, elements);
    return elements;
}

const union scalar *node_evaluate(struct graph *g, const struct node *node)
{
    return is_known(node, &(int){0}) ? evaluate(g, node) : NULL;
}

struct node *node_simplify(struct graph *g, struct node *node)
{
    const union scalar *value =
        node->count == 1 && node->kind != NODE_SCALAR ? node_evaluate(g, node) : NULL;
    if (!value)
        return node;
    struct node *scalar = node_broadcast(g, node_scalar(g, node->type, *value), &node->shape);
    return node_pin(g, scalar, node->device);
}
