/* Gradients of the primitives that move or combine elements. */
#include <stdlib.h>

#include "ir/narrow_atomics.h"
#include "tensor/aggregate.h"
#include "tensor/gradient/rules.h"

struct node *node_zeros_like(struct graph *g, const struct node *model)
{
    return node_broadcast(g, node_integer(g, model->type, 0), &model->shape);
}

struct node *node_zero_unless(struct graph *g, struct node *condition, struct node *value)
{
    return condition ? node_select(g, condition, value, node_integer(g, value->type, 0)) : value;
}

struct node *node_sum_floats(struct graph *g, struct node *input, unsigned axes)
{
    if (!axes)
        return input;
    struct node *terms = node_cast(g, input, sum_working_type(input->type));
    return node_cast(g, node_reduce(g, REDUCE_SUM, terms, NULL, axes), input->type);
}

/* Zeros like `model`, with `values` added at `positions`, which may repeat. */
static struct node *added_at(struct graph *g, const struct node *model, struct node *positions,
                             struct node *values)
{
    enum type working = sum_working_type(model->type);
    struct node *zeros = node_broadcast(g, node_integer(g, working, 0), &model->shape);
    return node_cast(g,
                     node_scatter(g, REDUCE_SUM, zeros, positions, node_cast(g, values, working)),
                     model->type);
}

static struct node *reversed(struct graph *g, struct node *input, int axis)
{
    int64_t size = input->shape.dims[axis];
    return node_slice(g, input, axis, size - 1, size, -1);
}

/* The axes, longest stride first. */
static void order_by_stride(const struct layout *layout, int rank, int *order)
{
    for (int axis = 0; axis < rank; axis++) {
        int at = axis;
        for (; at > 0 && llabs(layout->strides[order[at - 1]]) < llabs(layout->strides[axis]); at--)
            order[at] = order[at - 1];
        order[at] = axis;
    }
}

/* Whether each axis steps past all that the shorter ones reach, so that no element repeats. */
static bool never_overlaps(const struct layout *layout, const struct shape *shape, const int *order)
{
    int64_t reach = 0;
    for (int i = shape->rank - 1; i >= 0; i--) {
        int64_t stride = llabs(layout->strides[order[i]]), steps = shape->dims[order[i]] - 1;
        if (steps > 0 && stride <= reach)
            return false;
        reach += stride * steps;
    }
    return true;
}

/* Broadcast axes are summed. What is left is undone by a view if it only rearranges, is placed
 * among zeros if it is a slice, and is added up if it overlaps, as windows do. */
static struct node *view_rule(struct graph *g, const struct node *view, struct node *gradient)
{
    const struct node *input = view->inputs[0];
    const struct layout *layout = &view->layout;
    if (node_is_reshape(view))
        return node_reshape(g, gradient, &input->shape);
    int rank = view->shape.rank, order[MAX_RANK];
    unsigned repeated = 0;
    for (int axis = 0; axis < rank; axis++)
        repeated |= (unsigned)(view->shape.dims[axis] > 1 && layout->strides[axis] == 0) << axis;
    gradient = node_sum_floats(g, gradient, repeated);

    order_by_stride(layout, rank, order);
    if (!never_overlaps(layout, &gradient->shape, order))
        return added_at(g, input,
                        node_view(g, node_iota(g, &input->shape), &gradient->shape, layout),
                        gradient);
    if (gradient->count < input->count)
        return node_place(g, node_zeros_like(g, input), gradient, layout);
    for (int axis = 0; axis < rank; axis++)
        if (layout->strides[axis] < 0)
            gradient = reversed(g, gradient, axis);
    return node_reshape(g, node_permute(g, gradient, order), &input->shape);
}

static struct node *count_where(struct graph *g, struct node *condition, unsigned axes)
{
    return node_reduce(g, REDUCE_SUM, node_cast(g, condition, TYPE_I64), NULL, axes);
}

/* The elements that tie for the extreme share its gradient equally. */
static struct node *extreme_rule(struct graph *g, struct node *node, struct node *live,
                                 struct node *gradient)
{
    struct node *x = node->inputs[0];
    struct node *wins = node_both(
        g, node_binary(g, OP_OR, node_binary(g, OP_EQ, x, node), node_binary(g, OP_NE, x, x)),
        live);
    enum type working = sum_working_type(x->type);
    struct node *share =
        node_binary(g, OP_DIV, node_cast(g, gradient, working),
                    node_cast(g, count_where(g, wins, node->reduce.axes), working));
    return node_zero_unless(g, wins, node_cast(g, share, x->type));
}

/* For each element of [rows, n], the product of the others in its row: its neighbour, times the
 * product of the other pairs. Nothing is divided, so zeros and infinities need no care, in this
 * derivative or in any later one. */
static struct node *product_of_others(struct graph *g, struct node *x)
{
    int64_t n_rows = x->shape.dims[0], n = x->shape.dims[1], n_pairs = (n + 1) / 2;
    struct node *ones =
        node_broadcast(g, node_integer(g, x->type, 1), &(struct shape){2, {n_rows, 1}});
    if (n == 1)
        return ones;
    struct node *even = n % 2 ? node_concatenate(g, (struct node *[]){x, ones}, 2, 1) : x;
    struct node *pairs = node_reshape(g, even, &(struct shape){3, {n_rows, n_pairs, 2}});
    struct node *products = node_reduce(g, REDUCE_PROD, pairs, NULL, 1U << 2);
    struct node *other_pairs =
        product_of_others(g, node_reshape(g, products, &(struct shape){2, {n_rows, n_pairs}}));
    struct node *others = node_binary(g, OP_MUL, reversed(g, pairs, 2),
                                      node_reshape(g, other_pairs, &products->shape));
    return node_slice(g, node_reshape(g, others, &even->shape), 1, 0, n, 1);
}

static struct node *product_slope(struct graph *g, struct node *node, struct node *live)
{
    struct node *x = node->inputs[0];
    if (x->count == 0)
        return x;
    int order[MAX_RANK], inverse[MAX_RANK], n_placed = 0;
    for (unsigned reduced = 0; reduced < 2; reduced++)
        for (int axis = 0; axis < x->shape.rank; axis++)
            if ((node->reduce.axes >> axis & 1) == reduced) {
                inverse[axis] = n_placed;
                order[n_placed++] = axis;
            }
    x = node_permute(g, live ? node_select(g, live, x, node_integer(g, x->type, 1)) : x, order);
    struct node *rows =
        node_reshape(g, x, &(struct shape){2, {node->count, x->count / node->count}});
    return node_permute(g, node_reshape(g, product_of_others(g, rows), &x->shape), inverse);
}

static struct node *reduce_rule(struct graph *g, struct node *node, struct node *gradient)
{
    struct node *live = node->n_inputs > 1 ? node->inputs[1] : NULL;
    if (node->reduce.op == REDUCE_SUM)
        return node_zero_unless(g, live, node_broadcast(g, gradient, &node->inputs[0]->shape));
    if (node->reduce.op != REDUCE_PROD)
        return extreme_rule(g, node, live, gradient);
    return node_zero_unless(g, live,
                            node_binary(g, OP_MUL, gradient, product_slope(g, node, live)));
}

static struct node *scan_rule(struct graph *g, const struct node *node, struct node *gradient)
{
    int axis = __builtin_ctz(node->reduce.axes);
    return reversed(g, node_scan(g, reversed(g, gradient, axis), axis), axis);
}

static struct node *transposed(struct graph *g, struct node *matrices)
{
    int rank = matrices->shape.rank, order[MAX_RANK];
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    return node_permute(g, matrices, order);
}

static struct node *matmul_rule(struct graph *g, const struct node *node, int input,
                                struct node *gradient, enum precision precision)
{
    struct node *other = transposed(g, node->inputs[1 - input]);
    return input == 0 ? node_matmul(g, gradient, other, precision)
                      : node_matmul(g, other, gradient, precision);
}

static struct node *place_rule(struct graph *g, const struct node *node, int input,
                               struct node *gradient)
{
    const struct node *value = node->inputs[1];
    if (input == 1)
        return node_view(g, gradient, &value->shape, &node->layout);
    if (node->fills_blank)
        return gradient; /* nothing reads its share of the base's gradient */
    return node_place(g, gradient, node_zeros_like(g, value), &node->layout);
}

struct node *array_rule(struct graph *g, struct node *node, int input, struct node *gradient)
{
    struct node *first = node->inputs[0];
    switch (node->kind) {
    case NODE_VIEW:
        return view_rule(g, node, gradient);
    case NODE_GATHER:
        return added_at(g, first, node->inputs[1], gradient);
    case NODE_REDUCE:
        return reduce_rule(g, node, gradient);
    case NODE_SCAN:
        return scan_rule(g, node, gradient);
    case NODE_MATMUL:
        return matmul_rule(g, node, input, gradient, node->precision);
    case NODE_CONVOLVE:
        gradient = node_permute(g, gradient, (const int[]){1, 0, 2});
        return input < 2 ? matmul_rule(g, node, input, gradient, node->convolve.precision) : NULL;
    case NODE_PLACE:
        return place_rule(g, node, input, gradient);
    case NODE_EXTEND:
        return node_slice(g, gradient, 0, 0, first->shape.dims[0], 1);
    case NODE_TRANSFER:
        return node_transfer(g, gradient, first->device);
    case NODE_CHECK:
    case NODE_COPY:
        return gradient;
    default:
        graph_fail(g, E_INTERNAL, "a node of kind %d has no gradient", (int)node->kind);
    }
}

bool step_has_rule(const struct step_spec *spec)
{
    const struct step_traits *traits = &step_traits[spec->kind];
    return traits->has_gradient && traits->has_gradient(&spec->params);
}

static struct node *compact_rule(struct graph *g, const struct step_spec *spec,
                                 struct node *gradient)
{
    struct node *mask = spec->fused_inputs[0];
    struct node *sources = node_compact(g, mask, node_iota(g, &mask->shape), gradient->count);
    struct node *zeros = node_broadcast(g, node_integer(g, gradient->type, 0), &mask->shape);
    return node_scatter(g, REDUCE_SET, zeros, sources, gradient);
}

/* For each element of a scatter's array, the number of the last point that sets it, or -1. */
static struct node *last_writers(struct graph *g, const struct step_spec *spec)
{
    struct node *positions = spec->fused_inputs[0], *points = node_iota(g, &spec->space);
    if (has_narrow_atomics(g, positions, spec->fused_inputs[1]) && points->count <= INT32_MAX)
        points = node_cast(g, points, TYPE_I32);
    struct node *none =
        node_broadcast(g, node_integer(g, points->type, -1), &spec->outputs[0].shape);
    return node_cast(g, node_scatter(g, REDUCE_MAX, none, positions, points), TYPE_I64);
}

static struct node *scatter_rule(struct graph *g, const struct step_spec *spec, bool to_values,
                                 struct node *gradient)
{
    struct node *writers = spec->params.scatter.op == REDUCE_SET ? last_writers(g, spec) : NULL;
    if (!to_values)
        return node_zero_unless(g, writers ? node_binary_int(g, OP_LT, writers, 0) : NULL,
                                gradient);
    struct node *positions = node_binary_int(g, OP_MAX, spec->fused_inputs[0], 0);
    struct node *lands = writers ? node_binary(g, OP_EQ, node_gather(g, writers, positions),
                                               node_iota(g, &spec->space))
                                 : node_binary(g, OP_EQ, positions, spec->fused_inputs[0]);
    return node_zero_unless(g, lands, node_gather(g, gradient, positions));
}

struct node *step_rule(struct graph *g, struct node *output, int input, struct node *gradient)
{
    const struct step_spec *spec = output->inputs[0]->step.spec;
    switch (spec->kind) {
    case STEP_COMPACT:
        return input == 1 + output->output ? compact_rule(g, spec, gradient) : NULL;
    case STEP_SCATTER:
        return scatter_rule(g, spec, input == 1, gradient);
    default:
        graph_fail(g, E_INTERNAL, "the %s step has no rule for its gradient",
                   step_kind_name(spec->kind));
    }
}
