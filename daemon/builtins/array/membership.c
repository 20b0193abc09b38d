/* isin: whether each element equals any of some values. A few are compared one by one. More take a
 * semi join, so the work grows with the sum of the two sizes. */
#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "relational/join_rows.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    MAX_COMPARED = 16
};

static struct object equal(struct graph *g, struct tensor x, struct object value)
{
    return objects_compare(g, OP_EQ, (struct object[]){object_tensor(x), value}, "isin");
}

static struct node *either(struct graph *g, struct node *found, struct node *more)
{
    return found ? node_binary(g, OP_OR, found, more) : more;
}

static bool is_short_list(struct object values)
{
    if (values.kind != OBJECT_LIST || values.list.count > MAX_COMPARED)
        return false;
    for (int i = 0; i < values.list.count; i++)
        if (values.list.items[i].kind > OBJECT_STRING)
            return false;
    return true;
}

static struct node *compare_each(struct graph *g, struct tensor x, struct list values)
{
    struct node *found = NULL;
    for (int i = 0; i < values.count; i++)
        if (values.items[i].kind != OBJECT_NULL)
            found = either(g, found, tensor_data(equal(g, x, values.items[i]).tensor));
    return found;
}

static struct node *join_with(struct graph *g, struct node *x, struct node *values)
{
    if (x->count == 0 || values->count == 0)
        return NULL;
    const struct tensor keys[] = {tensor_flatten(g, tensor_of(x)), tensor_of(values)};
    struct join_rows rows =
        join_rows_find(g, JOIN_SEMI, 1, (struct join_side){{keys}}, (struct join_side){{keys + 1}});
    return node_reshape(g, rows.keep, &x->shape);
}

/* The values in x's type, less those that nothing of that type equals: null, NaN, 0.5 for i32. */
static struct tensor candidates(struct graph *g, struct tensor x, struct object given)
{
    enum type type =
        objects_common_dtype(g, (struct object[]){object_tensor(x), given}, 2, "isin").id;
    if (given.kind != OBJECT_TENSOR && type_is_float(x.dtype.id))
        type = x.dtype.id; /* plain numbers, as in a comparison */
    else if (type_is_plain(type))
        type = MAX(object_dtype(g, given, "isin").id, TYPE_BOOL);
    struct tensor values;
    tensors_convert(g, &given, 1, dtype_of(type), &values, "isin");
    values = tensor_flatten(g, tensor_settle(g, values));
    struct tensor converted = tensor_cast(g, values, x.dtype, false);
    struct tensor unchanged = equal(g, converted, object_tensor(values)).tensor;
    converted.valid = NULL;
    return tensor_settle(g, tensor_filter(g, converted, unchanged));
}

static struct node *find_members(struct graph *g, struct tensor x, struct object values)
{
    if (is_short_list(values))
        return compare_each(g, x, values.list);
    struct object pair[] = {object_tensor(x), object_tensor(candidates(g, x, values))};
    struct tensor unified[2];
    tensors_unify(g, pair, 2, unified, "isin");
    struct device *device = tensor_device(x) ? tensor_device(x) : g->device;
    return join_with(g, tensor_data(unified[0]), node_pin(g, tensor_data(unified[1]), device));
}

static struct object trace_isin(struct graph *g, const struct builtin_call *call)
{
    struct operands operands = call_operands(g, call, 1, call_type(g, call, 1, TYPE_F64));
    struct tensor x = operands.tensors[0];
    struct node *found = find_members(g, x, call->args[1]);
    if (!found)
        found = node_binary(g, OP_LT, tensor_data(x),
                            tensor_data(x)); /* false, with x's shape and device */
    if (object_to_bool(g, call_argument(call, "invert"), false, "invert"))
        found = node_unary(g, OP_NOT, found);
    operands.plain = false;
    return operands_result(g, &operands, found);
}

const struct builtin membership_builtins[] = {
    {"isin", "x, values, assume_unique=, invert=", trace_isin},
    {0},
};
