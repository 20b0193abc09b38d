/* Functions that give a value in another form: cast and hash; and dtype, which names a form. */
#include <math.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/texts.h"

static struct object trace_cast(struct graph *g, const struct builtin_call *call)
{
    struct dtype dtype = object_to_dtype(g, call->args[1], dtype_of(TYPE_NONE), "cast's type");
    bool safe = object_to_bool(g, call->args[2], true, "cast's safe");
    if (object_dtype(g, call->args[0], "cast").id == TYPE_NONE)
        return object_tensor(object_to_tensor_as(g, call->args[0], dtype, "cast"));
    return object_tensor(tensor_cast(g, object_to_tensor(g, call->args[0], "cast"), dtype, safe));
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

static struct object trace_hash(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, call_type(g, call, 1, TYPE_F64));
    struct tensor x = operands.tensors[0];
    operands.plain = false; /* a plain number would not stay u64 */
    return operands_result(
        g, &operands, x.dtype.id == TYPE_STR ? texts_hash(g, x) : hash_numbers(g, tensor_data(x)));
}

const struct builtin encode_builtins[] = {
    {"cast", "x, type, safe=", trace_cast},
    {"dtype", "x", trace_dtype},
    {"hash", "x", trace_hash},
    {0},
};
