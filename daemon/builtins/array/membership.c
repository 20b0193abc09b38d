/* The arguments of isin. A few values written as a list are compared one by one, which fuses. */
#include "relational/membership.h"

#include <math.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/convert.h"
#include "tensor/decimal/literal.h"
#include "tensor/literal.h"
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
    /* With no values: false, with x's shape and device. */
    return found ? found : node_binary(g, OP_LT, x.planes[0], x.planes[0]);
}

struct integer_list {
    VECTOR(struct object) integers;
};

/* Adds each number of a list of plain ones, at any depth, that `type` holds exactly. */
static void gather_integers(struct graph *g, struct object item, enum type type,
                            struct integer_list *found)
{
    graph_spend(g, 1);
    for (int i = 0; item.kind == OBJECT_LIST && i < item.list.count; i++)
        gather_integers(g, item.list.items[i], type, found);
    if (item.kind == OBJECT_FLOAT && fabs(item.real) <= 0x1p64 && item.real == trunc(item.real))
        item = object_integer((wide_int)item.real);
    if ((item.kind == OBJECT_INTEGER || item.kind == OBJECT_BOOL) &&
        type_holds_integer(type, item.integer))
        VECTOR_PUSH(g, found->integers, item);
}

/* For an integer `x`. As one array or as floats, the values would be rounded, and match their
 * neighbours. */
static struct object as_integers(struct graph *g, struct object values, struct dtype dtype)
{
    struct integer_list found = {0};
    gather_integers(g, values, dtype.id, &found);
    values = object_list(OBJECT_LIST, found.integers.items, found.integers.count);
    return is_short_list(values) ? values
                                 : object_tensor(object_to_tensor_as(g, values, dtype, "isin"));
}

static struct tensor read_values(struct graph *g, struct tensor x, struct object given)
{
    enum type type =
        objects_common_dtype(g, (struct object[]){object_tensor(x), given}, 2, "isin").id;
    if (x.dtype.id == TYPE_DECIMAL || object_dtype(g, given, "isin").id == TYPE_DECIMAL)
        return object_to_tensor_with_decimals(g, given, "isin");
    if (given.kind != OBJECT_TENSOR && type_is_float(x.dtype.id))
        type = x.dtype.id; /* plain numbers, as in a comparison */
    else if (type_is_plain(type))
        type = MAX(object_dtype(g, given, "isin").id, TYPE_BOOL);
    struct tensor values;
    tensors_convert(g, &given, 1, dtype_of(type), &values, "isin");
    return values;
}

static struct object trace_isin(struct graph *g, const struct builtin_call *call)
{
    struct tensor x;
    tensors_unify(g, call->args, 1, &x, "isin");
    struct operands operands = operands_of(g, call->args, &x, 1);
    struct object values = call->args[1];
    if (type_is_integer(x.dtype.id) && object_is_plain_list(g, values))
        values = as_integers(g, values, x.dtype);
    struct node *found =
        is_short_list(values)
            ? compare_each(g, x, values.list)
            : tensor_data(membership_test(g, x, read_values(g, x, values), "isin"));
    if (object_to_bool(g, call_argument(call, "invert"), false, "invert"))
        found = node_unary(g, OP_NOT, found);
    operands.plain = false;
    return operands_result(g, &operands, found);
}

const struct builtin membership_builtins[] = {
    {"isin", "x, values, assume_unique=, invert=", trace_isin},
    {0},
};
