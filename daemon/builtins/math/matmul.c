/* Matrix products by NumPy's rules. One with a single row or column reads each element once, so
 * it is a reduction, which runs at the speed of memory and fuses with its neighbours. */
#include "builtins/math/matmul.h"

#include <string.h>

#include "builtins/families.h"
#include "ir/attention.h"
#include "tensor/aggregate.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum type product_working_type(enum type type)
{
    return type_is_integer(type) && type_size(type) < 8 ? TYPE_I32 : sum_working_type(type);
}

struct node *node_sum_products(struct graph *g, struct node *a, struct node *b, unsigned axes)
{
    enum type type = a->type;
    if (type == TYPE_BOOL)
        return node_reduce(g, REDUCE_MAX, node_binary(g, OP_AND, a, b), NULL, axes);
    enum type working = product_working_type(type);
    struct node *products =
        node_binary(g, OP_MUL, node_cast(g, a, working), node_cast(g, b, working));
    return node_cast(g, node_reduce(g, REDUCE_SUM, products, NULL, axes), type);
}

struct shape matrix_shape(struct shape batches, int64_t rows, int64_t columns)
{
    batches.dims[batches.rank++] = rows;
    batches.dims[batches.rank++] = columns;
    return batches;
}

struct node *broadcast_batches(struct graph *g, struct node *x, struct shape batches)
{
    const int64_t *last = &x->shape.dims[x->shape.rank - 1];
    struct shape shape = matrix_shape(batches, last[-1], last[0]);
    return node_broadcast(g, x, &shape);
}

struct shape matrix_batches(const struct node *x)
{
    return shape_without_axes(&x->shape, 3U << (x->shape.rank - 2));
}

static struct node *reshape_matrices(struct graph *g, struct node *x, int64_t rows, int64_t columns)
{
    struct shape shape = matrix_shape(matrix_batches(x), rows, columns);
    return node_reshape(g, x, &shape);
}

struct node *node_multiply(struct graph *g, struct node *a, struct node *b,
                           enum precision precision)
{
    struct shape a_batches = matrix_batches(a), b_batches = matrix_batches(b);
    struct shape batches = shape_broadcast(g, &a_batches, &b_batches);
    int64_t m = a->shape.dims[a_batches.rank], k = b->shape.dims[b_batches.rank];
    int64_t n = b->shape.dims[b_batches.rank + 1];
    if (n == 1)
        return node_sum_products(g, a, reshape_matrices(g, b, 1, k), 2U << batches.rank);
    if (m == 1)
        return node_sum_products(g, reshape_matrices(g, a, k, 1), b, 1U << batches.rank);

    /* A float count of matches cannot wrap back to zero. */
    enum type working = a->type == TYPE_BOOL ? TYPE_F32 : a->type;
    struct node *left = broadcast_batches(g, node_cast(g, a, working), batches);
    struct node *right = broadcast_batches(g, node_cast(g, b, working), batches);
    struct node *attention = precision == PRECISION_FULL || working != TYPE_F32
                                 ? attention_recognize(g, left, right)
                                 : NULL;
    return attention ? attention : node_cast(g, node_matmul(g, left, right, precision), a->type);
}

/* Whether each line along the axis `from_end` (1 is the last) is free of nulls. */
static struct node *whole_lines(struct graph *g, struct node *valid, int from_end)
{
    if (!valid)
        return NULL;
    return node_reduce(g, REDUCE_MIN, valid, NULL, 1U << (valid->shape.rank - from_end));
}

/* A gradient multiplies by the other operand's whole columns, and so by what is under its nulls. */
static struct node *factor_of(struct graph *g, struct tensor x)
{
    if (!x.valid || !g->differentiates)
        return tensor_data(x);
    return node_select(g, x.valid, tensor_data(x), node_integer(g, x.dtype.id, 0));
}

static struct tensor product(struct graph *g, struct tensor a, struct tensor b,
                             enum precision precision)
{
    struct shape a_shape = *tensor_shape(a), b_shape = *tensor_shape(b);
    if (a_shape.rank == 0 || b_shape.rank == 0 ||
        a_shape.dims[a_shape.rank - 1] != b_shape.dims[MAX(b_shape.rank - 2, 0)])
        graph_fail(g, E_SHAPE, "cannot multiply %s by %s as matrices: %s",
                   shape_text(&a_shape).text, shape_text(&b_shape).text,
                   a_shape.rank && b_shape.rank ? "the inner sizes differ" : "one is a scalar");
    if (a_shape.rank == 1)
        a = TENSOR_MOVE(g, a, node_reshape, (&(struct shape){2, {1, a_shape.dims[0]}}));
    if (b_shape.rank == 1)
        b = TENSOR_MOVE(g, b, node_reshape, (&(struct shape){2, {b_shape.dims[0], 1}}));

    struct tensor result = tensor_of(node_multiply(g, factor_of(g, a), factor_of(g, b), precision));
    struct shape shape = *tensor_shape(result);
    struct node *valid = node_both(g, whole_lines(g, a.valid, 1), whole_lines(g, b.valid, 2));
    if (valid)
        result.valid = node_broadcast(g, valid, &shape);
    unsigned added = (a_shape.rank == 1 ? 1U : 0) | (b_shape.rank == 1 ? 2U : 0);
    shape = shape_without_axes(&shape, added << (shape.rank - 2));
    return TENSOR_MOVE(g, result, node_reshape, &shape);
}

enum precision object_to_precision(struct graph *g, struct object object)
{
    const char *name = object_to_string(g, object, "full", "precision");
    if (strcmp(name, "tf32") == 0)
        return PRECISION_TF32;
    if (strcmp(name, "full") != 0)
        graph_fail(g, E_INVALID, "precision is \"full\" or \"tf32\", not \"%s\"", name);
    return PRECISION_FULL;
}

struct node *tensor_require_dense(struct graph *g, struct tensor x, const char *what)
{
    tensor_require_plain(g, x, what);
    if (x.valid)
        graph_fail(g, E_TYPE, "%s takes no nulls; replace them with fill_null", what);
    return tensor_data(tensor_settle(g, x));
}

static struct dtype product_dtype(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct dtype common = objects_common_dtype(g, call->args, 2, name);
    if (!object_is_given(call->args[3]))
        return common.id == TYPE_NONE ? dtype_of(TYPE_F64) : common;
    struct dtype dtype = object_to_dtype(g, call->args[3], common, "dtype");
    dtype_require_plain(g, dtype, name);
    if (dtype_promote(g, common, dtype).id != dtype.id)
        graph_fail(g, E_TYPE, "%s's dtype %s does not hold operands of %s", name,
                   dtype_name(dtype).text, dtype_name(common).text);
    return dtype;
}

/* The variant is the most axes that an operand may have. */
static struct object trace_matmul(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct tensor operands[2];
    tensors_convert(g, call->args, 2, product_dtype(g, call), operands, name);
    for (int i = 0; i < 2; i++) {
        tensor_require_plain(g, operands[i], name);
        operands[i] = tensor_settle(g, operands[i]);
        if (tensor_rank(operands[i]) > call->builtin->variant)
            graph_fail(g, E_SHAPE, "%s takes vectors and matrices, not %s; use matmul for batches",
                       name, shape_text(tensor_shape(operands[i])).text);
    }
    return object_tensor(
        product(g, operands[0], operands[1], object_to_precision(g, call->args[2])));
}

const struct builtin matmul_builtins[] = {
    {"matmul", "a, b, precision=, dtype=", trace_matmul, MAX_RANK},
    {"dot", "a, b, precision=, dtype=", trace_matmul, 2},
    {0},
};
