/* Functions of one number: roots, logarithms and angles, rounding, and the tests for NaN and
 * infinity. An integer becomes the smallest float that holds its type, as in NumPy. */
#include <math.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/convert.h"
#include "tensor/decimal/decimal.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

enum {
    I64_DECIMAL_DIGITS = 18
};

static enum type operand_type(struct graph *g, const struct builtin_call *call)
{
    enum type type = call_type(g, call, 1, TYPE_F64);
    dtype_require_plain(g, dtype_of(type), call->builtin->name);
    return type;
}

static struct object trace_real(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, type_float_for(operand_type(g, call)));
    return operands_result(g, &operands, operands_apply(g, &operands, call->builtin->variant));
}

static struct object rounded_decimal(struct graph *g, const struct builtin_call *call,
                                     int64_t decimals, enum rounding rounding)
{
    struct tensor x = object_to_tensor(g, call->args[0], call->builtin->name);
    return object_tensor(decimal_round(g, x, decimals, rounding));
}

static struct object trace_whole(struct graph *g, const struct builtin_call *call)
{
    static const enum rounding roundings[] = {
        [OP_FLOOR] = ROUND_DOWN, [OP_CEIL] = ROUND_UP, [OP_TRUNC] = ROUND_TO_ZERO};
    if (call_is_decimal(g, call, 1))
        return rounded_decimal(g, call, 0, roundings[call->builtin->variant]);
    struct operands operands = call_operands(g, call, 1, operand_type(g, call));
    struct node *x = tensor_data(operands.tensors[0]);
    return operands_result(g, &operands,
                           type_is_float(x->type) ? node_unary(g, call->builtin->variant, x) : x);
}

static struct node *round_float(struct graph *g, struct node *x, int64_t decimals)
{
    if (decimals == 0)
        return node_unary(g, OP_ROUND, x);
    struct node *scale = node_real(g, x->type, pow(10, fabs((double)decimals)));
    struct node *scaled = node_binary(g, decimals > 0 ? OP_MUL : OP_DIV, x, scale);
    return node_binary(g, decimals > 0 ? OP_DIV : OP_MUL, node_unary(g, OP_ROUND, scaled), scale);
}

/* Half to even, in integers, since a float would lose the low digits of a large one. */
static struct node *round_integer(struct graph *g, struct node *x, int64_t decimals)
{
    if (decimals >= 0)
        return x;
    if (decimals < -I64_DECIMAL_DIGITS)
        return node_binary_int(g, OP_MUL, x, 0);
    int64_t unit = 1;
    for (; decimals < 0; decimals++)
        unit *= 10;
    struct node *wide = node_cast(g, x, type_is_signed(x->type) ? TYPE_I64 : TYPE_U64);
    struct node *units = node_binary_int(g, OP_FLOOR_DIV, wide, unit);
    struct node *rest = node_binary(g, OP_ADD, node_binary_int(g, OP_MOD, wide, unit),
                                    node_binary_int(g, OP_AND, units, 1));
    units = node_select(g, node_binary_int(g, OP_LE, rest, unit / 2), units,
                        node_binary_int(g, OP_ADD, units, 1));
    return node_cast(g, node_binary_int(g, OP_MUL, units, unit), x->type);
}

static struct object trace_round(struct graph *g, const struct builtin_call *call)
{
    struct object given = call->args[1];
    int64_t decimals =
        given.kind == OBJECT_ABSENT ? 0 : object_to_integer(g, given, "round's decimals");
    if (call_is_decimal(g, call, 1))
        return rounded_decimal(g, call, decimals, ROUND_HALF_AWAY);
    enum type type = operand_type(g, call);
    struct operands operands = call_operands(g, call, 1, type == TYPE_BOOL ? TYPE_F16 : type);
    operands.literal &= given.kind == OBJECT_ABSENT || given.literal;
    struct node *x = tensor_data(operands.tensors[0]);
    return operands_result(g, &operands,
                           type_is_float(x->type) ? round_float(g, x, decimals)
                                                  : round_integer(g, x, decimals));
}

static struct object trace_isnan(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, operand_type(g, call));
    struct node *x = tensor_data(operands.tensors[0]);
    return operands_result(g, &operands, node_binary(g, OP_NE, x, x));
}

/* The variant compares the magnitude with infinity. */
static struct object trace_infinity_test(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, type_float_for(operand_type(g, call)));
    struct node *size = operands_apply(g, &operands, OP_ABS);
    return operands_result(
        g, &operands,
        node_binary(g, call->builtin->variant, size, node_real(g, size->type, INFINITY)));
}

/* For the prelude's formulas, which work in at least f32 and round once at the end. */
static struct object trace_widen(struct graph *g, const struct builtin_call *call)
{
    const char *what = call->builtin->name;
    enum type type = call_type(g, call, 1, TYPE_BOOL);
    dtype_require_plain(g, dtype_of(type), what);
    struct operands operands =
        call_operands(g, call, 1, dtype_promote(g, dtype_of(type), dtype_of(TYPE_F32)).id);
    return operands_result(g, &operands, tensor_data(operands.tensors[0]));
}

static struct object trace_narrow(struct graph *g, const struct builtin_call *call)
{
    enum type original = object_dtype(g, call->args[1], call->builtin->name).id;
    struct operands operands = call_operands(g, call, 1, type_float_for(original));
    return operands_result(g, &operands, tensor_data(operands.tensors[0]));
}

const struct builtin math_builtins[] = {
    {"sqrt", "x", trace_real, OP_SQRT, .converts_numbers = true},
    {"exp", "x", trace_real, OP_EXP, .converts_numbers = true},
    {"exp2", "x", trace_real, OP_EXP2},
    {"log", "x", trace_real, OP_LOG, .converts_numbers = true},
    {"log2", "x", trace_real, OP_LOG2},
    {"log10", "x", trace_real, OP_LOG10},
    {"log1p", "x", trace_real, OP_LOG1P},
    {"sin", "x", trace_real, OP_SIN, .converts_numbers = true},
    {"cos", "x", trace_real, OP_COS, .converts_numbers = true},
    {"tan", "x", trace_real, OP_TAN},
    {"tanh", "x", trace_real, OP_TANH},
    {"erf", "x", trace_real, OP_ERF},
    {"floor", "x", trace_whole, OP_FLOOR},
    {"ceil", "x", trace_whole, OP_CEIL},
    {"trunc", "x", trace_whole, OP_TRUNC},
    {"round", "x, decimals=", trace_round},
    {"isnan", "x", trace_isnan},
    {"isinf", "x", trace_infinity_test, OP_EQ},
    {"isfinite", "x", trace_infinity_test, OP_LT},
    {"_widen", "x", trace_widen},
    {"_narrow", "x, original", trace_narrow},
    {0},
};
