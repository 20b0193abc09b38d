/* Making dates and timestamps. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "ir/constant_fold.h"
#include "tensor/cast.h"
#include "tensor/literal.h"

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
