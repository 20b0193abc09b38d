/* Logical and bitwise operators. On bools, `and` and `or` are three-valued in either spelling:
 * false and null is false, and true or null is true. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/cast.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

struct tensor object_to_truth(struct graph *g, struct object object, const char *what)
{
    struct tensor tensor = object_to_tensor(g, object, what);
    if (tensor.dtype.id != TYPE_DECIMAL)
        tensor_require_plain(g, tensor, what);
    return tensor_cast(g, tensor, dtype_of(TYPE_BOOL), false);
}

/* With each null replaced by the value that leaves `op` to the other operand. */
static struct node *nulls_abstain(struct graph *g, enum op op, struct tensor x)
{
    if (!x.valid)
        return tensor_data(x);
    if (op == OP_OR)
        return node_binary(g, OP_AND, tensor_data(x), x.valid);
    return node_binary(g, OP_OR, tensor_data(x), node_unary(g, OP_NOT, x.valid));
}

static struct object apply_logic(struct graph *g, const struct operands *operands, enum op op)
{
    const struct tensor *x = operands->tensors;
    if (x[0].dtype.id != TYPE_BOOL || (op != OP_AND && op != OP_OR) || (!x[0].valid && !x[1].valid))
        return operands_result(g, operands, operands_apply(g, operands, op));
    struct tensor result =
        tensor_of(node_binary(g, op, nulls_abstain(g, op, x[0]), nulls_abstain(g, op, x[1])));
    struct node *decided =
        op == OP_OR ? tensor_data(result) : node_unary(g, OP_NOT, tensor_data(result));
    result.valid = node_binary(g, OP_OR, operands_valid(g, operands), decided);
    return operands_finish(g, operands, result);
}

static struct object trace_logical(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    struct tensor truths[2];
    for (int i = 0; i < op_arity(op); i++)
        truths[i] = object_to_truth(g, call->args[i], call->builtin->name);
    struct operands operands = operands_of(g, call->args, truths, op_arity(op));
    return apply_logic(g, &operands, op);
}

static struct object trace_bitwise(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    enum type type = call_type(g, call, op_arity(op), TYPE_BOOL);
    if (type != TYPE_BOOL && !type_is_integer(type))
        graph_fail(g, E_TYPE, "%s needs bools or integers, not %s", call->builtin->name,
                   type_name(type));
    if (type == TYPE_BOOL && (op == OP_SHL || op == OP_SHR))
        type = TYPE_I8;
    struct operands operands = call_operands(g, call, op_arity(op), type);
    return apply_logic(g, &operands, op);
}

const struct builtin logic_builtins[] = {
    {"logical_and", "x1, x2", trace_logical, OP_AND},
    {"logical_or", "x1, x2", trace_logical, OP_OR},
    {"logical_xor", "x1, x2", trace_logical, OP_XOR},
    {"logical_not", "x", trace_logical, OP_NOT},
    {"bitwise_and", "x1, x2", trace_bitwise, OP_AND},
    {"bitwise_or", "x1, x2", trace_bitwise, OP_OR},
    {"bitwise_xor", "x1, x2", trace_bitwise, OP_XOR},
    {"xor", "x1, x2", trace_bitwise, OP_XOR},
    {"invert", "x", trace_bitwise, OP_NOT},
    {"bitwise_not", "x", trace_bitwise, OP_NOT},
    {"left_shift", "x1, x2", trace_bitwise, OP_SHL},
    {"right_shift", "x1, x2", trace_bitwise, OP_SHR},
    {0},
};
