/* einsum, as NumPy's: operands are multiplied from left to right, each pair as a batch of matrix
 * products, and an axis is summed as soon as nothing later needs it. */
#include "builtins/families.h"
#include "builtins/math/einsum_equation.h"
#include "builtins/math/matmul.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/promote.h"

struct factor {
    struct node *values;
    struct subscripts subscripts;
};

/* Adds those of `from` that are in `set` and not yet in `to`. */
static void add_labels(struct graph *g, struct subscripts *to, const struct subscripts *from,
                       uint64_t set)
{
    for (int i = 0; i < from->count; i++)
        if (set & ~subscripts_set(to) & label_bit(from->labels[i]))
            subscripts_add(g, to, from->labels[i]);
}

static struct shape shape_of(const int64_t *sizes, const struct subscripts *subscripts)
{
    struct shape shape = {.rank = subscripts->count};
    for (int axis = 0; axis < shape.rank; axis++)
        shape.dims[axis] = sizes[subscripts->labels[axis]];
    return shape;
}

/* A view with an axis for each of `order`. Axes of one label give their diagonal. */
static struct node *arranged(struct graph *g, const int64_t *sizes, const struct factor *factor,
                             const struct subscripts *order)
{
    const struct shape *own = &factor->values->shape, shape = shape_of(sizes, order);
    struct layout source = layout_contiguous(own), layout = {0};
    for (int axis = 0; axis < shape.rank; axis++)
        for (int k = 0; k < own->rank; k++)
            if (factor->subscripts.labels[k] == order->labels[axis] && own->dims[k] > 1)
                layout.strides[axis] += source.strides[k];
    return node_view(g, factor->values, &shape, &layout);
}

static struct factor sum_unless(struct graph *g, const int64_t *sizes, struct factor factor,
                                uint64_t needed)
{
    struct subscripts kept = {0};
    add_labels(g, &kept, &factor.subscripts, needed);
    struct subscripts all = kept;
    add_labels(g, &all, &factor.subscripts, ~needed);
    if (all.count == kept.count)
        return factor;
    struct node *terms = arranged(g, sizes, &factor, &all);
    struct node *sums =
        node_sum_products(g, terms, node_integer(g, terms->type, 1), ~0U << kept.count);
    const struct shape shape = shape_of(sizes, &kept);
    return (struct factor){node_reshape(g, sums, &shape), kept};
}

/* The factor as [batches..., rows, columns]. Batches keep their own axes while there is room, so
 * that their strides need not agree. */
static struct node *as_matrices(struct graph *g, const int64_t *sizes, const struct factor *factor,
                                const struct subscripts parts[3])
{
    struct subscripts order = {0};
    int64_t counts[3];
    for (int i = 0; i < 3; i++) {
        const struct shape part = shape_of(sizes, &parts[i]);
        add_labels(g, &order, &parts[i], UINT64_MAX);
        counts[i] = shape_count(&part);
    }
    struct shape shape = parts[0].count + 2 <= MAX_RANK ? shape_of(sizes, &parts[0])
                                                        : (struct shape){1, {counts[0]}};
    shape.dims[shape.rank++] = counts[1];
    shape.dims[shape.rank++] = counts[2];
    return node_reshape(g, arranged(g, sizes, factor, &order), &shape);
}

static struct factor contract(struct graph *g, const int64_t *sizes, struct factor a,
                              struct factor b, uint64_t needed, enum precision precision)
{
    uint64_t shared = subscripts_set(&a.subscripts) & subscripts_set(&b.subscripts);
    a = sum_unless(g, sizes, a, needed | shared);
    b = sum_unless(g, sizes, b, needed | shared);
    struct subscripts batches = {0}, rows = {0}, inner = {0}, columns = {0};
    add_labels(g, &batches, &a.subscripts, shared & needed);
    add_labels(g, &rows, &a.subscripts, ~shared);
    add_labels(g, &inner, &a.subscripts, shared & ~needed);
    add_labels(g, &columns, &b.subscripts, ~shared);
    struct factor product = {.subscripts = batches};
    add_labels(g, &product.subscripts, &rows, UINT64_MAX);
    add_labels(g, &product.subscripts, &columns, UINT64_MAX);
    if (inner.count == 0) {
        product.values = node_binary(g, a.values->type == TYPE_BOOL ? OP_AND : OP_MUL,
                                     arranged(g, sizes, &a, &product.subscripts),
                                     arranged(g, sizes, &b, &product.subscripts));
        return product;
    }
    struct node *left = as_matrices(g, sizes, &a, (struct subscripts[]){batches, rows, inner});
    struct node *right = as_matrices(g, sizes, &b, (struct subscripts[]){batches, inner, columns});
    const struct shape shape = shape_of(sizes, &product.subscripts);
    product.values = node_reshape(g, node_multiply(g, left, right, precision), &shape);
    return product;
}

static struct node **parse_operands(struct graph *g, const struct builtin_call *call)
{
    if (call->n_extra == 0)
        graph_fail(g, E_INVALID, "einsum takes an equation and at least one array");
    struct tensor *tensors = GRAPH_NEW(g, struct tensor, call->n_extra);
    struct node **operands = GRAPH_NEW(g, struct node *, call->n_extra);
    tensors_unify(g, call->extra, call->n_extra, tensors, "einsum");
    for (int i = 0; i < call->n_extra; i++)
        operands[i] = tensor_require_dense(g, tensors[i], "einsum");
    return operands;
}

static struct object trace_einsum(struct graph *g, const struct builtin_call *call)
{
    const char *text = object_to_string(g, call->args[0], "", "einsum's equation");
    enum precision precision = object_to_precision(g, call->args[1]);
    struct node **operands = parse_operands(g, call);
    const int count = call->n_extra;
    const struct equation equation = equation_parse(g, text, operands, count);
    uint64_t *needed_after = GRAPH_NEW(g, uint64_t, count);
    needed_after[count - 1] = subscripts_set(&equation.result);
    for (int i = count - 1; i > 0; i--)
        needed_after[i - 1] = needed_after[i] | subscripts_set(&equation.operands[i]);
    struct factor total = {operands[0], equation.operands[0]};
    for (int i = 1; i < count; i++)
        total =
            contract(g, equation.sizes, total, (struct factor){operands[i], equation.operands[i]},
                     needed_after[i], precision);
    total = sum_unless(g, equation.sizes, total, needed_after[count - 1]);
    return object_tensor(tensor_of(arranged(g, equation.sizes, &total, &equation.result)));
}

const struct builtin einsum_builtins[] = {
    {"einsum", "equation, *, precision=", trace_einsum},
    {0},
};
