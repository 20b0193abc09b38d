/* The table of element-wise operations, and the results that every device is held to. */
#include "ops/op.h"

#include <math.h>
#include <xxhash.h>

#include "ops/philox.h"
#include "ops/scalar.h"

/* What a row's function is given. */
struct op_call {
    enum type type, operand_type;
    const union scalar *args;
};

#define A (call->args[0])
#define B (call->args[1])
#define C (call->args[2])

/* Defines a function on integers, whose result op_apply wraps to the type. */
#define ON_INTEGERS(name, result)                              \
    static uint64_t integer_##name(const struct op_call *call) \
    {                                                          \
        return (uint64_t)(result);                             \
    }

/* Defines a function on floats, whose result op_apply rounds to the type. A double has more than
 * twice a float's digits, so + - * / and sqrt round to what float arithmetic gives. */
#define ON_FLOATS(name, result)                            \
    static double float_##name(const struct op_call *call) \
    {                                                      \
        return (result);                                   \
    }

static bool is_negative(const struct op_call *call, union scalar value)
{
    return type_is_signed(call->type) && value.i < 0;
}

static bool is_less(enum type type, union scalar a, union scalar b)
{
    if (type_is_float(type))
        return a.f < b.f;
    return type_is_signed(type) ? a.i < b.i : a.u < b.u;
}

static bool is_equal(enum type type, union scalar a, union scalar b)
{
    return type_is_float(type) ? a.f == b.f : a.u == b.u;
}

static uint64_t integer_floor_div(const struct op_call *call)
{
    if (B.u == 0)
        return 0;
    if (!type_is_signed(call->type))
        return A.u / B.u;
    if (B.i == -1)
        return -A.u;
    return (uint64_t)(A.i / B.i - (A.i % B.i != 0 && (A.i < 0) != (B.i < 0)));
}

static uint64_t integer_pow(const struct op_call *call)
{
    if (is_negative(call, B))
        return 0;
    uint64_t result = 1;
    for (uint64_t base = A.u, exponent = B.u; exponent; exponent >>= 1, base *= base)
        if (exponent & 1)
            result *= base;
    return result;
}

static uint64_t integer_shr(const struct op_call *call)
{
    uint64_t fill = is_negative(call, A) ? UINT64_MAX : 0;
    return B.u < 64 ? ((A.u ^ fill) >> B.u) ^ fill : fill;
}

ON_INTEGERS(add, A.u + B.u)
ON_INTEGERS(sub, A.u - B.u)
ON_INTEGERS(mul, (A.u * B.u))
ON_INTEGERS(mod, B.u == 0 ? 0 : A.u - integer_floor_div(call) * B.u)
ON_INTEGERS(neg, -A.u)
ON_INTEGERS(abs, is_negative(call, A) ? -A.u : A.u)
ON_INTEGERS(sign, is_negative(call, A) ? -1 : A.u != 0)
ON_INTEGERS(min, is_less(call->type, A, B) ? A.u : B.u)
ON_INTEGERS(max, is_less(call->type, A, B) ? B.u : A.u)
ON_INTEGERS(and, (A.u & B.u))
ON_INTEGERS(or, A.u | B.u)
ON_INTEGERS(xor, A.u ^ B.u)
ON_INTEGERS(not, call->type == TYPE_BOOL ? !A.u : ~A.u)
ON_INTEGERS(shl, B.u < 64 ? A.u << B.u : 0)
ON_INTEGERS(mul_high, ((unsigned __int128)A.u * B.u) >> (8 * type_size(call->type)))
ON_INTEGERS(eq, is_equal(call->operand_type, A, B))
ON_INTEGERS(ne, !is_equal(call->operand_type, A, B))
ON_INTEGERS(lt, is_less(call->operand_type, A, B))
ON_INTEGERS(le, is_less(call->operand_type, A, B) || is_equal(call->operand_type, A, B))
ON_INTEGERS(random_bits, philox_bits(call->type, A.u, B.u))

static uint64_t integer_hash(const struct op_call *call)
{
    uint64_t bits = scalar_to_bits(call->operand_type, A);
    return XXH64(&bits, type_size(call->operand_type), 0);
}

/* Rounds to the type in which the call's arithmetic is done. */
static double working(const struct op_call *call, double value)
{
    return call->type == TYPE_F64 ? value : (float)value;
}

static double float_mod(const struct op_call *call)
{
    double rest = fmod(A.f, B.f);
    if (rest == 0)
        return copysign(0, B.f);
    return (rest < 0) != (B.f < 0) ? rest + B.f : rest;
}

/* Goes by the exact remainder, since floor(a / b) is one too many where the quotient rounds up to
 * a whole number. */
static double float_floor_div(const struct op_call *call)
{
    if (B.f == 0)
        return A.f / B.f;
    double rest = fmod(A.f, B.f);
    double quotient = working(call, working(call, A.f - rest) / B.f);
    if (rest != 0 && (rest < 0) != (B.f < 0))
        quotient = working(call, quotient - 1);
    if (quotient == 0)
        return copysign(0, A.f / B.f);
    double whole = floor(quotient);
    return quotient - whole > 0.5 ? whole + 1 : whole;
}

static double float_pow(const struct op_call *call)
{
    /* libm makes an exception of signalling NaNs, which devices do not tell from quiet ones. */
    if (A.f == 1 || B.f == 0)
        return 1;
    return B.f == 2 ? A.f * A.f : pow(A.f, B.f);
}

static bool float_precedes(double a, double b)
{
    return a < b || (a == b && signbit(a));
}

ON_FLOATS(add, A.f + B.f)
ON_FLOATS(sub, A.f - B.f)
ON_FLOATS(mul, (A.f * B.f))
ON_FLOATS(div, A.f / B.f)
ON_FLOATS(neg, -A.f)
ON_FLOATS(sign, isnan(A.f) ? A.f : (A.f > 0) - (A.f < 0))
ON_FLOATS(min, isnan(A.f) || float_precedes(A.f, B.f) ? A.f : B.f)
ON_FLOATS(max, isnan(A.f) || float_precedes(B.f, A.f) ? A.f : B.f)
ON_FLOATS(fma,
          call->type == TYPE_F64 ? fma(A.f, B.f, C.f) : fmaf((float)A.f, (float)B.f, (float)C.f))
ON_FLOATS(random_normal, philox_normal(call->type, A.u, B.u))

static union scalar any_select(const struct op_call *call)
{
    return A.u ? B : C;
}

static union scalar any_cast(const struct op_call *call)
{
    return scalar_cast(call->type, call->operand_type, A);
}

static union scalar any_bitcast(const struct op_call *call)
{
    return scalar_from_bits(call->type, scalar_to_bits(call->operand_type, A));
}

/* The functions are chosen by the result's type. */
static const struct op_row {
    const char *name;
    int arity, cost;
    uint64_t (*on_integers)(const struct op_call *call);
    double (*on_floats)(const struct op_call *call);
    double (*libm)(double operand); /* in place of on_floats */
    union scalar (*on_any)(const struct op_call *call);
} rows[OP_COUNT] = {
    [OP_ADD] = {"add", 2, 1, integer_add, float_add},
    [OP_SUB] = {"sub", 2, 1, integer_sub, float_sub},
    [OP_MUL] = {"mul", 2, 1, integer_mul, float_mul},
    [OP_FLOOR_DIV] = {"floor_div", 2, 30, integer_floor_div, float_floor_div},
    [OP_MOD] = {"mod", 2, 30, integer_mod, float_mod},
    [OP_POW] = {"pow", 2, 40, integer_pow, float_pow},
    [OP_NEG] = {"neg", 1, 1, integer_neg, float_neg},
    [OP_ABS] = {"abs", 1, 1, integer_abs, .libm = fabs},
    [OP_SIGN] = {"sign", 1, 2, integer_sign, float_sign},
    [OP_MIN] = {"min", 2, 2, integer_min, float_min},
    [OP_MAX] = {"max", 2, 2, integer_max, float_max},
    [OP_AND] = {"and", 2, 1, integer_and},
    [OP_OR] = {"or", 2, 1, integer_or},
    [OP_XOR] = {"xor", 2, 1, integer_xor},
    [OP_NOT] = {"not", 1, 1, integer_not},
    [OP_SHL] = {"shl", 2, 2, integer_shl},
    [OP_SHR] = {"shr", 2, 2, integer_shr},
    [OP_QUOTIENT] = {"quotient", 2, 10, integer_floor_div},
    [OP_REMAINDER] = {"remainder", 2, 10, integer_mod},
    [OP_MUL_HIGH] = {"mul_high", 2, 2, integer_mul_high},
    [OP_DIV] = {"div", 2, 8, .on_floats = float_div},
    [OP_SQRT] = {"sqrt", 1, 8, .libm = sqrt},
    [OP_FLOOR] = {"floor", 1, 1, .libm = floor},
    [OP_CEIL] = {"ceil", 1, 1, .libm = ceil},
    [OP_TRUNC] = {"trunc", 1, 1, .libm = trunc},
    [OP_ROUND] = {"round", 1, 1, .libm = rint},
    [OP_FMA] = {"fma", 3, 1, .on_floats = float_fma},
    [OP_EXP] = {"exp", 1, 10, .libm = exp},
    [OP_EXP2] = {"exp2", 1, 10, .libm = exp2},
    [OP_LOG] = {"log", 1, 20, .libm = log},
    [OP_LOG2] = {"log2", 1, 20, .libm = log2},
    [OP_LOG10] = {"log10", 1, 20, .libm = log10},
    [OP_LOG1P] = {"log1p", 1, 20, .libm = log1p},
    [OP_SIN] = {"sin", 1, 25, .libm = sin},
    [OP_COS] = {"cos", 1, 25, .libm = cos},
    [OP_TAN] = {"tan", 1, 30, .libm = tan},
    [OP_TANH] = {"tanh", 1, 20, .libm = tanh},
    [OP_ERF] = {"erf", 1, 20, .libm = erf},
    [OP_EQ] = {"eq", 2, 1, integer_eq},
    [OP_NE] = {"ne", 2, 1, integer_ne},
    [OP_LT] = {"lt", 2, 1, integer_lt},
    [OP_LE] = {"le", 2, 1, integer_le},
    [OP_SELECT] = {"select", 3, 1, .on_any = any_select},
    [OP_CAST] = {"cast", 1, 1, .on_any = any_cast},
    [OP_BITCAST] = {"bitcast", 1, 0, .on_any = any_bitcast},
    [OP_HASH] = {"hash", 1, 30, integer_hash},
    [OP_RANDOM_BITS] = {"random_bits", 2, 60, integer_random_bits},
    [OP_RANDOM_NORMAL] = {"random_normal", 2, 120, .on_floats = float_random_normal},
};

const char *op_name(enum op op)
{
    return rows[op].name;
}

int op_arity(enum op op)
{
    return rows[op].arity;
}

int op_cost(enum op op)
{
    return rows[op].cost;
}

union scalar op_apply(enum op op, enum type type, enum type operand_type, const union scalar *args)
{
    const struct op_row *row = &rows[op];
    const struct op_call call = {type, operand_type, args};
    if (row->on_any)
        return row->on_any(&call);
    if (!type_is_float(type))
        return scalar_from_bits(type, row->on_integers(&call));
    double result = row->libm ? row->libm(args[0].f) : row->on_floats(&call);
    return (union scalar){.f = scalar_round(type, working(&call, result))};
}
