/* Functions that give a value in another form: cast and hash; and dtype and decimal, which name a
 * form. */
#include <math.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/decimal/decimal.h"
#include "tensor/decimal/literal.h"
#include "tensor/literal.h"
#include "tensor/text/functions.h"
#include "tensor/texts.h"

static struct object trace_cast(struct graph *g, const struct builtin_call *call)
{
    struct dtype dtype = object_to_dtype(g, call->args[1], dtype_of(TYPE_NONE), "cast's type");
    bool safe = object_to_bool(g, call->args[2], true, "cast's safe");
    struct object x = call->args[0];
    if (object_dtype(g, x, "cast").id == TYPE_NONE)
        return object_tensor(object_to_tensor_as(g, x, dtype, "cast"));
    struct tensor from = dtype.id == TYPE_DECIMAL ? object_to_tensor_with_decimals(g, x, "cast")
                                                  : object_to_tensor(g, x, "cast");
    /* Only this call turns numbers into text and back: where the two meet, it is a mistake. */
    if (dtype.id == TYPE_STR)
        return object_tensor(text_format(g, from));
    return object_tensor(
        (from.dtype.id == TYPE_STR ? text_parse : tensor_cast)(g, from, dtype, safe));
}

static struct object trace_decimal(struct graph *g, const struct builtin_call *call)
{
    int64_t precision = object_to_integer(g, call->args[0], "decimal's precision");
    int64_t scale = object_to_integer(g, call->args[1], "decimal's scale");
    struct dtype dtype = dtype_from_numbers(TYPE_DECIMAL, (uint64_t)precision, (uint64_t)scale);
    if (dtype.id == TYPE_NONE)
        graph_fail(g, E_TYPE, DECIMAL_RULE);
    return (struct object){OBJECT_TYPE, .dtype = dtype};
}

static struct object trace_dtype(struct graph *g, const struct builtin_call *call)
{
    return (struct object){OBJECT_TYPE, .dtype = object_to_tensor(g, call->args[0], "dtype").dtype};
}

/* Devices keep different bits of a NaN, and all NaNs are one key, so each hashes as `nan` does. */
static struct node *hash_numbers(struct graph *g, struct node *x)
{
    struct node *hash = node_unary(g, OP_HASH, x);
    if (!type_is_float(x->type))
        return hash;
    union scalar of_nan = op_apply(OP_HASH, TYPE_U64, x->type, &(union scalar){.f = NAN});
    return node_select(g, node_binary(g, OP_EQ, x, x), hash, node_scalar(g, TYPE_U64, of_nan));
}

/* As an i64 of the same digits, where there is one, so that the precision changes nothing. */
static struct tensor hash_decimals(struct graph *g, struct tensor x)
{
    struct digits digits = decimal_digits(g, x);
    struct node *bits = node_cast(g, digits.low, TYPE_I64);
    if (digits.high) {
        struct node *excess =
            node_binary(g, OP_XOR, digits.high, node_binary_int(g, OP_SHR, bits, 63));
        struct node *mixed =
            node_binary(g, OP_XOR, bits, node_cast(g, node_unary(g, OP_HASH, excess), TYPE_I64));
        bits = node_select(g, node_cast(g, excess, TYPE_BOOL), mixed, bits);
    }
    return (struct tensor){
        dtype_of(TYPE_U64), {node_unary(g, OP_HASH, bits)}, x.valid, .keep = x.keep};
}

static struct object trace_hash(struct graph *g, const struct builtin_call *call)
{
    if (call_is_decimal(g, call, 1))
        return object_tensor(hash_decimals(g, object_to_tensor(g, call->args[0], "hash")));
    struct operands operands = call_operands(g, call, 1, call_type(g, call, 1, TYPE_F64));
    struct tensor x = operands.tensors[0];
    operands.plain = false; /* a plain number would not stay u64 */
    return operands_result(
        g, &operands, x.dtype.id == TYPE_STR ? texts_hash(g, x) : hash_numbers(g, tensor_data(x)));
}

const struct builtin encode_builtins[] = {
    {"cast", "x, type, safe=", trace_cast},
    {"decimal", "precision, scale", trace_decimal},
    {"dtype", "x", trace_dtype},
    {"hash", "x", trace_hash},
    {0},
};
