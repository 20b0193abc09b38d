/* attention: one step where that can be had (ir/attention.h), and otherwise two products and a
 * softmax, which is also how it has a gradient. */
#include "ir/attention.h"

#include <inttypes.h>
#include <math.h>

#include "builtins/families.h"
#include "builtins/math/matmul.h"
#include "tensor/convert.h"
#include "tensor/gradient/variable.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

static int64_t size_from_end(const struct shape *shape, int place)
{
    return place <= shape->rank ? shape->dims[shape->rank - place] : 1;
}

static void check_shapes(struct graph *g, const struct shape *q, const struct shape *k,
                         const struct shape *v)
{
    if (MIN(MIN(q->rank, k->rank), v->rank) < 2 || size_from_end(q, 1) != size_from_end(k, 1) ||
        size_from_end(k, 2) != size_from_end(v, 2))
        graph_fail(g, E_SHAPE,
                   "attention takes q [..., l, d], k [..., s, d] and v [..., s, e], not %s, %s "
                   "and %s",
                   shape_text(q).text, shape_text(k).text, shape_text(v).text);
}

/* How many of the query heads share each head of the keys; 1 where they broadcast instead. */
static int64_t group_size(struct graph *g, const struct shape *q, const struct shape *k,
                          const struct shape *v)
{
    int64_t heads = size_from_end(q, 3), shared = MAX(size_from_end(k, 3), size_from_end(v, 3));
    if (heads <= 1 || shared <= 1 || heads == shared)
        return 1;
    if (heads % shared != 0)
        graph_fail(g, E_SHAPE,
                   "attention's %" PRId64 " heads of q are no multiple of the %" PRId64
                   " of k and v",
                   heads, shared);
    return heads / shared;
}

/* [..., heads, rows, columns] as [..., heads / size, size, rows, columns]. */
static struct node *grouped(struct graph *g, struct node *x, int64_t size)
{
    struct shape shape = x->shape;
    if (shape.rank < 3)
        return x;
    if (shape.rank == MAX_RANK)
        graph_fail(g, E_LIMIT, "attention with grouped heads takes at most %d axes", MAX_RANK - 1);
    int64_t *dims = &shape.dims[shape.rank++ - 3];
    dims[3] = dims[2];
    dims[2] = dims[1];
    dims[1] = dims[0] == 1 ? 1 : size;
    dims[0] /= dims[1];
    return node_reshape(g, x, &shape);
}

static struct node *mask_of(struct graph *g, struct object object, const struct shape *scores)
{
    struct tensor mask = object_to_tensor(g, object, "attention's mask");
    if (mask.dtype.id != TYPE_BOOL && !type_is_float(mask.dtype.id))
        graph_fail(g, E_TYPE, "attention's mask must be bool or a float, not %s",
                   dtype_name(mask.dtype).text);
    return node_broadcast(g, tensor_require_dense(g, mask, "attention"), scores);
}

static struct node *hidden_unless(struct graph *g, struct node *is_seen, struct node *scores)
{
    return node_select(g, is_seen, scores, node_real(g, scores->type, -INFINITY));
}

/* Along the last axis, but zeros where a row has only -inf. */
static struct node *weights_of(struct graph *g, struct node *scores)
{
    const unsigned axes = 1U << (scores->shape.rank - 1);
    const enum type type = scores->type;
    struct node *highest = node_reduce(g, REDUCE_MAX, scores, NULL, axes);
    struct node *is_empty = node_binary(g, OP_EQ, highest, node_real(g, type, -INFINITY));
    struct node *shift = node_select(g, is_empty, node_integer(g, type, 0), highest);
    struct node *powers =
        node_unary(g, OP_EXP, node_binary(g, OP_SUB, scores, node_constant(g, shift)));
    struct node *total = node_reduce(g, REDUCE_SUM, powers, NULL, axes);
    return node_binary(g, OP_DIV, powers,
                       node_select(g, is_empty, node_integer(g, type, 1), total));
}

static struct node *decomposed(struct graph *g, const struct attention *a, struct node *mask)
{
    const enum type type = a->queries->type, working = product_working_type(type);
    struct node *scores = node_multiply(g, a->queries, node_transpose(g, a->keys), PRECISION_FULL);
    const int last = scores->shape.rank - 1;
    scores = node_binary(g, OP_MUL, node_cast(g, scores, working), node_real(g, working, a->scale));
    if (mask)
        scores = mask->type == TYPE_BOOL
                     ? hidden_unless(g, mask, scores)
                     : node_binary(g, OP_ADD, scores, node_cast(g, mask, working));
    if (a->is_causal)
        scores = hidden_unless(g,
                               node_binary(g, OP_LE, node_coordinate(g, &scores->shape, last),
                                           node_coordinate(g, &scores->shape, last - 1)),
                               scores);
    return node_multiply(g, node_cast(g, weights_of(g, scores), type), a->values, PRECISION_FULL);
}

static void read_operands(struct graph *g, const struct builtin_call *call, struct node **operands)
{
    struct tensor tensors[3];
    struct dtype dtype = tensors_unify(g, call->args, 3, tensors, "attention");
    for (int i = 0; i < 3; i++) {
        struct node *data = tensor_require_dense(g, tensors[i], "attention");
        operands[i] = node_cast(g, data, type_float_for(dtype.id));
    }
    check_shapes(g, &operands[0]->shape, &operands[1]->shape, &operands[2]->shape);
}

/* Gives the operands the same batches, with the heads in groups if `group` is above 1. The result
 * is the shape of those batches as the caller knows them. */
static struct shape align_batches(struct graph *g, struct node **operands, int64_t group)
{
    struct shape batches = {0};
    for (int i = 0; i < 3; i++) {
        if (group > 1)
            operands[i] = grouped(g, operands[i], i == 0 ? group : 1);
        const struct shape own = matrix_batches(operands[i]);
        batches = shape_broadcast(g, &batches, &own);
    }
    for (int i = 0; i < 3; i++)
        operands[i] = broadcast_batches(g, operands[i], batches);
    if (group > 1)
        batches.dims[--batches.rank - 1] *= group;
    return batches;
}

static struct object trace_attention(struct graph *g, const struct builtin_call *call)
{
    struct node *x[3], *mask = NULL;
    read_operands(g, call, x);
    const struct shape q = x[0]->shape, k = x[1]->shape, v = x[2]->shape;
    const int64_t group = group_size(g, &q, &k, &v), rows = size_from_end(&q, 2);
    const struct shape batches = align_batches(g, x, group);
    if (object_is_given(call->args[3])) {
        const struct shape scores = matrix_shape(batches, rows, size_from_end(&k, 2));
        mask = mask_of(g, call->args[3], &scores);
        mask = group > 1 ? grouped(g, mask, group) : mask;
    }
    struct attention attention = {
        x[0],
        x[1],
        x[2],
        .scale = object_is_given(call->args[5])
                     ? object_to_real(g, call->args[5], "attention's scale")
                     : 1 / sqrt((double)MAX(size_from_end(&q, 1), 1)),
        .is_causal = object_to_bool(g, call->args[4], false, "attention's causal"),
        .blanks = BLANK_EMPTY_ROWS,
    };
    const bool fuses = attention_can_fuse(g, &attention);
    if (fuses && mask)
        attention.bias = broadcast_batches(g, attention_bias(g, mask), matrix_batches(x[0]));
    struct node *result = fuses ? node_attention(g, &attention) : decomposed(g, &attention, mask);
    const struct shape shape = matrix_shape(batches, rows, size_from_end(&v, 1));
    return object_tensor(tensor_of(node_reshape(g, result, &shape)));
}

const struct builtin attention_builtins[] = {
    {"attention", "q, k, v, mask=, causal=, scale=", trace_attention},
    {0},
};
