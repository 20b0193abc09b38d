/* Making dates and timestamps. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "ir/constant_fold.h"
#include "tensor/cast.h"
#include "tensor/literal.h"

static struct object time_difference(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 2, call_type(g, call, 2, TYPE_NONE));
    for (int i = 0; i < 2; i++)
        operands.tensors[i].planes[0] = node_cast(g, tensor_data(operands.tensors[i]), TYPE_I64);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_SUB));
}

struct object time_arithmetic(struct graph *g, const struct builtin_call *call, enum op op)
{
    const char *name = call->builtin->name;
    enum type types[] = {object_dtype(g, call->args[0], name).id,
                         object_dtype(g, call->args[1], name).id};
    int side = type_is_time(types[0]) ? 0 : 1;
    enum type other = types[!side];
    bool is_count = other == TYPE_NONE || type_is_integer(other);
    if (op == OP_SUB && (type_is_time(other) || other == TYPE_STR))
        return time_difference(g, call);
    if (!is_count || (op == OP_SUB && side == 1))
        graph_fail(g, E_TYPE, "%s does not take %s and %s: a %s moves by an integer number of %s",
                   name, type_name(types[0]), type_name(types[1]), type_name(types[side]),
                   types[side] == TYPE_DATE ? "days" : "microseconds");
    struct operands operands = call_operands(g, call, 2, type_storage(types[side]));
    struct tensor result = {.dtype = dtype_of(types[side]),
                            .planes = {operands_apply(g, &operands, op)}};
    result.valid = operands_valid(g, &operands);
    return operands_finish(g, &operands, result);
}

static struct object trace_convert(struct graph *g, const struct builtin_call *call)
{
    enum type type = call->builtin->variant;
    const char *name = call->builtin->name;
    struct object x = call->args[0];
    enum type from = object_dtype(g, x, name).id;
    if (from == TYPE_BOOL || type_is_float(from))
        graph_fail(g, E_TYPE, "%s needs text, a date, a timestamp or an integer, not %s", name,
                   type_name(from));
    /* By way of a timestamp, so that `date` drops the time of day from any text. */
    if (from != TYPE_STR && from != TYPE_TIMESTAMP)
        return object_tensor(object_to_tensor_as(g, x, dtype_of(type), name));
    struct tensor time = tensor_cast(g, object_to_tensor_as(g, x, dtype_of(TYPE_TIMESTAMP), name),
                                     dtype_of(type), false);
    union scalar value;
    if (x.kind == OBJECT_STRING && node_fold(g, tensor_data(time), &value))
        time.planes[0] = node_scalar(g, tensor_data(time)->type, value);
    return object_tensor(time);
}

const struct builtin time_builtins[] = {
    {"date", "x", trace_convert, TYPE_DATE},
    {"timestamp", "x", trace_convert, TYPE_TIMESTAMP},
    {0},
};
