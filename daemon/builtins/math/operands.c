/* The common path of element-wise functions. It makes no mask where no operand can be null, and
 * gives a plain number when every operand is one. */
#include "builtins/math/operands.h"
#include "ir/constant_fold.h"

#include "tensor/convert.h"
#include "tensor/decimal/decimal.h"
#include "tensor/decimal/literal.h"
#include "tensor/filter.h"
#include "tensor/promote.h"
#include <string.h>

enum type call_type(struct graph *g, const struct builtin_call *call, int count, enum type fallback)
{
    enum type type = objects_common_dtype(g, call->args, count, call->builtin->name).id;
    return type == TYPE_NONE ? fallback : type == TYPE_DECIMAL ? TYPE_F64 : type;
}

bool call_is_decimal(struct graph *g, const struct builtin_call *call, int count)
{
    return objects_common_dtype(g, call->args, count, call->builtin->name).id == TYPE_DECIMAL;
}

struct object objects_apply_exactly(struct graph *g, enum op op, const struct object *pair,
                                    const char *what)
{
    struct tensor a = object_to_tensor_with_decimals(g, pair[0], what);
    return object_tensor(
        decimal_binary(g, op, a, object_to_tensor_with_decimals(g, pair[1], what)));
}

struct operands call_operands(struct graph *g, const struct builtin_call *call, int count,
                              enum type type)
{
    struct tensor tensors[MAX_OPERANDS];
    tensors_convert(g, call->args, count, dtype_of(type), tensors, call->builtin->name);
    return operands_of(g, call->args, tensors, count);
}

struct operands operands_of(struct graph *g, const struct object *objects,
                            const struct tensor *tensors, int count)
{
    struct operands operands = {.count = count, .plain = true, .literal = true};
    for (int i = 0; i < count; i++) {
        operands.plain &= object_is_number(objects[i]);
        operands.literal &= objects[i].literal;
    }
    memcpy(operands.tensors, tensors, (size_t)count * sizeof *tensors);
    operands.keep = tensors_align(g, operands.tensors, count);
    return operands;
}

void operands_settle(struct graph *g, struct operands *operands)
{
    for (int i = 0; i < operands->count; i++)
        operands->tensors[i] = tensor_settle(g, operands->tensors[i]);
    operands->keep = NULL;
}

struct node *operands_apply(struct graph *g, const struct operands *operands, enum op op)
{
    if (operands->count == 1)
        return node_unary(g, op, tensor_data(operands->tensors[0]));
    return node_binary(g, op, tensor_data(operands->tensors[0]), tensor_data(operands->tensors[1]));
}

struct node *operands_apply_checked(struct graph *g, struct operands *operands, enum op op,
                                    enum op test, const char *message)
{
    operands_settle(g, operands);
    struct node *data = operands_apply(g, operands, op);
    struct node *bad = node_both(g, node_binary_int(g, test, tensor_data(operands->tensors[1]), 0),
                                 operands_valid(g, operands));
    return node_check(g, data, node_broadcast(g, bad, &data->shape), E_VALUE, message);
}

struct node *operands_divide(struct graph *g, struct operands *operands, enum op op)
{
    return operands_apply_checked(g, operands, op, OP_EQ, "integer division by zero");
}

struct node *operands_valid(struct graph *g, const struct operands *operands)
{
    struct node *valid = NULL;
    for (int i = 0; i < operands->count; i++)
        valid = node_both(g, valid, operands->tensors[i].valid);
    return valid;
}

struct object operands_result(struct graph *g, const struct operands *operands, struct node *data)
{
    struct tensor result = tensor_of(data);
    result.valid = operands_valid(g, operands);
    return operands_finish(g, operands, result);
}

struct object operands_finish(struct graph *g, const struct operands *operands,
                              struct tensor result)
{
    struct free_operand folded;
    if (operands->plain && node_fold_free(g, tensor_data(result), &folded)) {
        struct object number = object_from_scalar(result.dtype.id, folded.value);
        number.free = folded.free;
        if (result.dtype.id == TYPE_U64) /* its value decides whether it counts as one */
            number = object_pin(g, number);
        number.literal = operands->literal;
        return number;
    }
    if (result.valid)
        result.valid = node_broadcast(g, result.valid, tensor_shape(result));
    result.keep = operands->keep;
    return object_tensor(result);
}
