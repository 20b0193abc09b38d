/* Comparisons. Integers compare by value even where no type holds both, and texts by their UTF-8
 * bytes whatever their dictionaries. */
#include <string.h>

#include "builtins/families.h"
#include "builtins/math/operands.h"
#include "tensor/compare.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/promote.h"
#include "tensor/texts.h"

/* The answer for unequal operands, given which of the two is the smaller. */
static bool answer(enum op op, int smaller)
{
    return op == OP_NE || (op != OP_EQ && smaller == 0);
}

/* pair[side] is a plain integer that the other's type cannot hold. */
static struct object compare_out_of_range(struct graph *g, enum op op, const struct object *pair,
                                          int side, const char *what)
{
    struct tensor x = object_to_tensor(g, pair[!side], what);
    struct operands operands = operands_of(g, pair, (struct tensor[]){x, x}, 2);
    bool always = answer(op, pair[side].integer < 0 ? side : !side);
    return operands_result(g, &operands, operands_apply(g, &operands, always ? OP_EQ : OP_NE));
}

/* pair[side] is a string. Its place in the other's dictionary is enough, so nothing is recoded. */
static struct object compare_with_string(struct graph *g, enum op op, const struct object *pair,
                                         int side, const char *what)
{
    struct tensor tensors[2];
    tensors[!side] = object_to_tensor(g, pair[!side], what);
    struct text_span text = {pair[side].string, strlen(pair[side].string)};
    bool found;
    int32_t code = texts_find(tensors[!side].dictionary, text, &found);
    if (!found && (op == OP_EQ || op == OP_NE))
        code = -1;
    else if (!found && (op == OP_LE) == (side == 1))
        code--;
    tensors[side] = tensor_of(node_integer(g, TYPE_I32, code));
    struct operands operands = operands_of(g, pair, tensors, 2);
    return operands_result(g, &operands, operands_apply(g, &operands, op));
}

static bool is_text_on_device(struct object object)
{
    return object.kind == OBJECT_TENSOR && object.tensor.dictionary &&
           !texts_are_on_host(object.tensor);
}

struct object objects_compare(struct graph *g, enum op op, const struct object *pair,
                              const char *what)
{
    enum type types[] = {object_dtype(g, pair[0], what).id, object_dtype(g, pair[1], what).id};
    if ((types[0] == TYPE_DECIMAL || types[1] == TYPE_DECIMAL) &&
        objects_common_dtype(g, pair, 2, what).id == TYPE_DECIMAL)
        return objects_apply_exactly(g, op, pair, what);
    for (int side = 0; side < 2; side++) {
        enum type other = types[!side];
        if (pair[side].kind == OBJECT_INTEGER && type_is_integer(other) &&
            !type_holds_integer(other, pair[side].integer))
            return compare_out_of_range(g, op, pair, side, what);
        if (type_is_signed(types[side]) && other == TYPE_U64 && !object_is_number(pair[side]))
            return object_tensor(tensors_compare(g, op, object_to_tensor(g, pair[0], what),
                                                 object_to_tensor(g, pair[1], what), what));
        if (is_text_on_device(pair[side]) && other == TYPE_STR)
            return object_tensor(tensors_compare(g, op, object_to_tensor(g, pair[0], what),
                                                 object_to_tensor(g, pair[1], what), what));
        if (pair[side].kind == OBJECT_STRING && other == TYPE_STR &&
            !is_text_on_device(pair[!side]))
            return compare_with_string(g, op, pair, side, what);
    }
    struct tensor tensors[2];
    tensors_unify(g, pair, 2, tensors, what);
    texts_sort_together(g, tensors, 2);
    struct operands operands = operands_of(g, pair, tensors, 2);
    return operands_result(g, &operands, operands_apply(g, &operands, op));
}

/* The other side may be a type's name, which is how a type is bound or stored. */
static bool are_same_type(struct graph *g, const struct object *pair)
{
    const char *what = "what a type is compared with";
    return dtype_equal(object_to_dtype(g, pair[0], dtype_of(TYPE_NONE), what),
                       object_to_dtype(g, pair[1], dtype_of(TYPE_NONE), what));
}

static struct object trace_compare(struct graph *g, const struct builtin_call *call)
{
    enum op op = call->builtin->variant;
    if ((op == OP_EQ || op == OP_NE) &&
        (call->args[0].kind == OBJECT_TYPE || call->args[1].kind == OBJECT_TYPE))
        return object_bool(are_same_type(g, call->args) == (op == OP_EQ));
    return objects_compare(g, op, call->args, call->builtin->name);
}

static struct object trace_reversed(struct graph *g, const struct builtin_call *call)
{
    struct object pair[] = {call->args[1], call->args[0]};
    return objects_compare(g, call->builtin->variant, pair, call->builtin->name);
}

const struct builtin compare_builtins[] = {
    {"equal", "x1, x2", trace_compare, OP_EQ, .converts_numbers = true},
    {"not_equal", "x1, x2", trace_compare, OP_NE, .converts_numbers = true},
    {"less", "x1, x2", trace_compare, OP_LT, .converts_numbers = true},
    {"less_equal", "x1, x2", trace_compare, OP_LE, .converts_numbers = true},
    {"greater", "x1, x2", trace_reversed, OP_LT, .converts_numbers = true},
    {"greater_equal", "x1, x2", trace_reversed, OP_LE, .converts_numbers = true},
    {0},
};
