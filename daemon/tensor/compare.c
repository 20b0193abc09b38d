#include "tensor/compare.h"

#include "tensor/decimal/decimal.h"
#include "tensor/filter.h"
#include "tensor/promote.h"
#include "tensor/texts.h"

/* Their common type, f64, would round a signed integer and a u64. */
static bool have_mixed_signs(struct tensor a, struct tensor b)
{
    return (type_is_signed(a.dtype.id) && b.dtype.id == TYPE_U64) ||
           (type_is_signed(b.dtype.id) && a.dtype.id == TYPE_U64);
}

static struct node *compare_mixed_signs(struct graph *g, enum op op, struct node *a, struct node *b)
{
    bool a_is_signed = type_is_signed(a->type);
    struct node *is_negative = node_binary_int(g, OP_LT, a_is_signed ? a : b, 0);
    bool if_negative = op == OP_NE || (op != OP_EQ && a_is_signed);
    return node_select(g, is_negative, node_integer(g, TYPE_BOOL, if_negative),
                       node_binary(g, op, node_cast(g, a, TYPE_U64), node_cast(g, b, TYPE_U64)));
}

struct tensor tensors_compare(struct graph *g, enum op op, struct tensor a, struct tensor b,
                              const char *what)
{
    if (decimals_meet(a.dtype, b.dtype))
        return decimal_binary(g, op, a, b);
    struct tensor pair[] = {a, b};
    bool mixed = have_mixed_signs(a, b);
    bool are_texts = a.dtype.id == TYPE_STR && b.dtype.id == TYPE_STR;
    if (!mixed && !are_texts)
        tensors_unify(g, (struct object[]){object_tensor(a), object_tensor(b)}, 2, pair, what);
    struct node *keep = tensors_align(g, pair, 2);
    struct tensor result =
        tensor_of(are_texts ? texts_compare(g, op, pair[0], pair[1])
                            : (mixed ? compare_mixed_signs : node_binary)(
                                  g, op, tensor_data(pair[0]), tensor_data(pair[1])));
    struct node *valid = node_both(g, pair[0].valid, pair[1].valid);
    result.valid = valid ? node_broadcast(g, valid, tensor_shape(result)) : NULL;
    result.keep = keep;
    return result;
}
