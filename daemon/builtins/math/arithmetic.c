/* The arithmetic operators, with NumPy 2's result types. Integers wrap; dividing one by zero or
 * raising it to a negative power is an error, except at a null. */
#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

static enum type number_type(struct graph *g, const struct builtin_call *call, int count)
{
    enum type type = call_type(g, call, count, TYPE_F64);
    dtype_require_plain(g, dtype_of(type), call->builtin->name);
    return type;
}

/* For the operations that have no meaning of their own on bools, which count as i8. */
static struct operands counting_operands(struct graph *g, const struct builtin_call *call,
                                         int count)
{
    enum type type = number_type(g, call, count);
    return call_operands(g, call, count, type == TYPE_BOOL ? TYPE_I8 : type);
}

static struct object trace_ring(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    const char *name = call->builtin->name;
    if (op != OP_MUL && (type_is_time(object_dtype(g, call->args[0], name).id) ||
                         type_is_time(object_dtype(g, call->args[1], name).id)))
        return time_arithmetic(g, call, op);
    enum type type = number_type(g, call, 2);
    if (type == TYPE_BOOL && op == OP_SUB)
        graph_fail(g, E_TYPE, "bools cannot be subtracted: use ^, or cast them to integers");
    if (type == TYPE_BOOL)
        op = op == OP_ADD ? OP_OR : OP_AND;
    struct operands operands = call_operands(g, call, 2, type);
    return operands_result(g, &operands, operands_apply(g, &operands, op));
}

static struct object trace_divide(struct graph *g, const struct builtin_call *call)
{
    enum type type = number_type(g, call, 2);
    struct operands operands = call_operands(g, call, 2, type_is_float(type) ? type : TYPE_F64);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_DIV));
}

/* `op` of the operands; an error where `test` of the second and 0 holds. */
static struct object checked_result(struct graph *g, struct operands *operands, enum op op,
                                    enum op test, const char *message)
{
    operands_settle(g, operands);
    struct node *data = operands_apply(g, operands, op);
    struct node *bad = node_both(g, node_binary_int(g, test, tensor_data(operands->tensors[1]), 0),
                                 operands_valid(g, operands));
    bad = node_broadcast(g, bad, &data->shape);
    return operands_result(g, operands, node_check(g, data, bad, E_VALUE, message));
}

static struct object trace_floor_division(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    struct operands operands = counting_operands(g, call, 2);
    struct object divisor = call->args[1];
    if (type_is_float(operands.tensors[0].dtype.id) ||
        (object_is_number(divisor) && object_pin(g, divisor).integer != 0))
        return operands_result(g, &operands, operands_apply(g, &operands, op));
    return checked_result(g, &operands, op, OP_EQ, "integer division by zero");
}

/* Cheaper forms of common powers; NULL where there is none. All but the cube are NumPy's own. */
static struct node *literal_power(struct graph *g, struct node *x, double exponent)
{
    bool is_float = type_is_float(x->type);
    if (exponent == 2)
        return node_binary(g, OP_MUL, x, x);
    /* Two roundings are within pow's tolerance, except in the 16-bit floats. */
    if (exponent == 3 && (!is_float || type_size(x->type) > 2))
        return node_binary(g, OP_MUL, node_binary(g, OP_MUL, x, x), x);
    if (exponent == 0.5)
        return node_unary(g, OP_SQRT, x);
    if (exponent == -1 && is_float)
        return node_binary(g, OP_DIV, node_integer(g, x->type, 1), x);
    return NULL;
}

static struct object trace_power(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = counting_operands(g, call, 2);
    struct object exponent = call->args[1];
    bool is_number = object_is_number(exponent);
    if (is_number && exponent.literal && !operands.plain) {
        struct node *power = literal_power(g, tensor_data(operands.tensors[0]),
                                           object_to_real(g, exponent, "an exponent"));
        if (power)
            return operands_result(g, &operands, power);
    }
    if (!type_is_signed(operands.tensors[0].dtype.id) ||
        (is_number && object_pin(g, exponent).integer >= 0))
        return operands_result(g, &operands, operands_apply(g, &operands, OP_POW));
    return checked_result(g, &operands, OP_POW, OP_LT, "an integer to a negative power");
}

static struct object trace_square(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = counting_operands(g, call, 1);
    return operands_result(g, &operands, literal_power(g, tensor_data(operands.tensors[0]), 2));
}

static struct operands signed_operand(struct graph *g, const struct builtin_call *call)
{
    enum type type = number_type(g, call, 1);
    if (type == TYPE_BOOL)
        graph_fail(g, E_TYPE, "%s does not take bool: %scast it to an integer", call->builtin->name,
                   call->builtin->variant == OP_NEG ? "use `not`, or " : "");
    return call_operands(g, call, 1, type);
}

static struct object trace_negative(struct graph *g, const struct builtin_call *call)
{
    struct object x = call->args[0];
    /* The text has no negative numbers, so the lowest i64 arrives as the negation of a u64. */
    if (x.kind == OBJECT_INTEGER && x.integer > INT64_MAX) {
        if (-x.integer < INT64_MIN)
            graph_fail(g, E_VALUE, "-%" PRIu64 " is out of range for i64", (uint64_t)x.integer);
        x.integer = -x.integer;
        return x;
    }
    struct operands operands = signed_operand(g, call);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_NEG));
}

static struct object trace_positive(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = signed_operand(g, call);
    return operands_result(g, &operands, tensor_data(operands.tensors[0]));
}

static struct object trace_sign(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = signed_operand(g, call);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_SIGN));
}

static struct object trace_abs(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, number_type(g, call, 1));
    struct node *x = tensor_data(operands.tensors[0]);
    bool has_sign = type_is_signed(x->type) || type_is_float(x->type);
    return operands_result(g, &operands, has_sign ? node_unary(g, OP_ABS, x) : x);
}

const struct builtin arithmetic_builtins[] = {
    {"add", "x1, x2", trace_ring, OP_ADD, .converts_numbers = true},
    {"subtract", "x1, x2", trace_ring, OP_SUB, .converts_numbers = true},
    {"multiply", "x1, x2", trace_ring, OP_MUL, .converts_numbers = true},
    {"divide", "x1, x2", trace_divide, .converts_numbers = true},
    {"true_divide", "x1, x2", trace_divide},
    {"floor_divide", "x1, x2", trace_floor_division, OP_FLOOR_DIV, .converts_numbers = true},
    {"remainder", "x1, x2", trace_floor_division, OP_MOD, .converts_numbers = true},
    {"mod", "x1, x2", trace_floor_division, OP_MOD},
    {"power", "x1, x2", trace_power, .converts_numbers = true},
    {"pow", "x1, x2", trace_power},
    {"square", "x", trace_square},
    {"negative", "x", trace_negative, OP_NEG, .converts_numbers = true},
    {"positive", "x", trace_positive, OP_ADD},
    {"sign", "x", trace_sign, OP_SIGN},
    {"abs", "x", trace_abs, .converts_numbers = true},
    {"absolute", "x", trace_abs},
    {0},
};
