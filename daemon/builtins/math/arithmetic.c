/* The arithmetic operators, with NumPy 2's result types. Integers wrap; dividing one by zero or
 * raising it to a negative power is an error, except at a null. */
#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/math/clock.h"
#include "builtins/math/operands.h"
#include "tensor/convert.h"
#include "tensor/decimal/decimal.h"
#include "tensor/decimal/literal.h"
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

/* A float that is made of written numbers stays exact, for any decimal that it may meet. */
static struct object with_exact_value(struct object result, enum op op, struct object a,
                                      struct object b)
{
    if (result.kind == OBJECT_FLOAT)
        result.written = written_apply(op, object_written(a), object_written(b));
    return result;
}

static struct object trace_ring(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    if (call_has_times(g, call, 2))
        return time_arithmetic(g, call, op);
    if (call_is_decimal(g, call, 2))
        return objects_apply_exactly(g, op, call->args, call->builtin->name);
    enum type type = number_type(g, call, 2);
    if (type == TYPE_BOOL && op == OP_SUB)
        graph_fail(g, E_TYPE, "bools cannot be subtracted: use ^, or cast them to integers");
    if (type == TYPE_BOOL)
        op = op == OP_ADD ? OP_OR : OP_AND;
    struct operands operands = call_operands(g, call, 2, type);
    struct object result = operands_result(g, &operands, operands_apply(g, &operands, op));
    return with_exact_value(result, op, call->args[0], call->args[1]);
}

static struct object trace_divide(struct graph *g, const struct builtin_call *call)
{
    if (call_has_times(g, call, 2))
        return time_arithmetic(g, call, OP_DIV);
    enum type type = number_type(g, call, 2);
    struct operands operands = call_operands(g, call, 2, type_is_float(type) ? type : TYPE_F64);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_DIV));
}

static struct object trace_floor_division(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    if (call_has_times(g, call, 2))
        return time_arithmetic(g, call, op);
    if (call_is_decimal(g, call, 2))
        return objects_apply_exactly(g, op, call->args, call->builtin->name);
    struct operands operands = counting_operands(g, call, 2);
    struct object divisor = call->args[1];
    if (type_is_float(operands.tensors[0].dtype.id) ||
        (object_is_number(divisor) && object_pin(g, divisor).integer != 0))
        return operands_result(g, &operands, operands_apply(g, &operands, op));
    return operands_result(g, &operands, operands_divide(g, &operands, op));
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
    return operands_result(
        g, &operands,
        operands_apply_checked(g, &operands, OP_POW, OP_LT, "an integer to a negative power"));
}

static struct object trace_square(struct graph *g, const struct builtin_call *call)
{
    if (call_is_decimal(g, call, 1))
        return objects_apply_exactly(g, OP_MUL, (struct object[]){call->args[0], call->args[0]},
                                     call->builtin->name);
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

static bool has_units(struct graph *g, const struct builtin_call *call)
{
    enum type type = object_dtype(g, call->args[0], call->builtin->name).id;
    return type == TYPE_DECIMAL || type == TYPE_DURATION;
}

/* OP_NEG, OP_ABS or OP_SIGN of a decimal or a duration. */
static struct object apply_with_units(struct graph *g, const struct builtin_call *call, enum op op)
{
    struct tensor x = object_to_tensor(g, call->args[0], call->builtin->name);
    if (x.dtype.id == TYPE_DECIMAL)
        return object_tensor(decimal_unary(g, op, x));
    x.planes[0] = node_unary(g, op, tensor_data(x));
    x.dtype = op == OP_SIGN ? dtype_of(TYPE_I64) : x.dtype;
    return object_tensor(x);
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
    if (has_units(g, call))
        return apply_with_units(g, call, OP_NEG);
    struct operands operands = signed_operand(g, call);
    struct object result = operands_result(g, &operands, operands_apply(g, &operands, OP_NEG));
    return with_exact_value(result, OP_SUB, object_integer(0), x);
}

static struct object trace_positive(struct graph *g, const struct builtin_call *call)
{
    if (has_units(g, call))
        return object_tensor(object_to_tensor(g, call->args[0], call->builtin->name));
    struct operands operands = signed_operand(g, call);
    return operands_result(g, &operands, tensor_data(operands.tensors[0]));
}

static struct object trace_sign(struct graph *g, const struct builtin_call *call)
{
    if (has_units(g, call))
        return apply_with_units(g, call, OP_SIGN);
    struct operands operands = signed_operand(g, call);
    return operands_result(g, &operands, operands_apply(g, &operands, OP_SIGN));
}

static struct object trace_abs(struct graph *g, const struct builtin_call *call)
{
    if (has_units(g, call))
        return apply_with_units(g, call, OP_ABS);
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
