/* Finds attention that was written as plain products and a softmax. It reads the nodes backwards
 * from the second product. Whatever else uses the
 * scores or the weights still computes them. */
#include <math.h>

#include "ir/attention.h"
#include "ir/constant_fold.h"
#include "ir/strided.h"

enum {
    MAX_SCORE_OPERATIONS = 8,
    MANY_SCORES = 1 << 28,
};

/* A score that where() replaces by this or less has no weight beside any that it keeps. */
static const double HIGHEST_FILL = -1e4;
/* As a bias, it leaves nothing of a score, so a row that keeps none has equal weights. */
static const double ABSORBING_BIAS = -1e36;

static bool is_map(const struct node *node, enum op op)
{
    return node->kind == NODE_MAP && node->op == op && !node->memory.buffer;
}

static bool is_float_cast(const struct node *node)
{
    return is_map(node, OP_CAST) && type_is_float(node->type) &&
           type_is_float(node->inputs[0]->type);
}

static bool same_matrices(const struct shape *a, const struct shape *b)
{
    return a->rank >= 2 && b->rank >= 2 && a->dims[a->rank - 1] == b->dims[b->rank - 1] &&
           a->dims[a->rank - 2] == b->dims[b->rank - 2];
}

/* Beneath casts between floats, and reshapes that only regroup the batches. */
static struct node *unwrapped(struct node *node)
{
    while (!node->memory.buffer &&
           (is_float_cast(node) ||
            (node_is_reshape(node) && same_matrices(&node->shape, &node->inputs[0]->shape))))
        node = node->inputs[0];
    return node;
}

static struct node *beneath_any_views(struct node *node)
{
    while (node->kind == NODE_VIEW && !node->memory.buffer)
        node = node->inputs[0];
    return node;
}

static bool find_constant(struct graph *g, struct node *node, double *constant)
{
    union scalar value;
    if (!type_is_float(node->type) || !node_fold(g, beneath_any_views(node), &value))
        return false;
    *constant = value.f;
    return true;
}

/* If `node` is another times or over a constant, gives that one and multiplies `scale`. */
static struct node *unscaled(struct graph *g, const struct node *node, double *scale)
{
    const bool divides = is_map(node, OP_DIV);
    double constant;
    for (int side = 0; side < (divides ? 1 : is_map(node, OP_MUL) ? 2 : 0); side++) {
        if (node->inputs[side]->count == node->count &&
            find_constant(g, node->inputs[1 - side], &constant)) {
            *scale *= divides ? 1 / constant : constant;
            return node->inputs[side];
        }
    }
    return NULL;
}

/* What a view repeats along its last axis, if it has one element for each row. Else NULL. */
static struct node *value_of_row(struct node *view)
{
    if (!node_is_stretch(view) || view->memory.buffer ||
        view->inputs[0]->count * view->shape.dims[view->shape.rank - 1] != view->count)
        return NULL;
    return view->inputs[0];
}

/* Whether `node` is that reduction of each whole row of `of`. It accepts NULL. */
static bool reduces_rows(struct node *node, enum reduce_op op, struct node *of)
{
    if (!node)
        return false;
    while (is_float_cast(node) || (node_is_reshape(node) && !node->memory.buffer))
        node = node->inputs[0];
    return node->kind == NODE_REDUCE && !node->memory.buffer && node->reduce.op == op &&
           node->n_inputs == 1 && node->reduce.axes == 1U << (node->shape.rank - 1) &&
           same_matrices(&node->inputs[0]->shape, &of->shape) &&
           unwrapped(node->inputs[0]) == unwrapped(of);
}

/* The x of exp(x - max(x)), over its sum or times the reciprocal of that. Else NULL. */
static struct node *softmax_input(struct graph *g, struct node *node)
{
    if (!is_map(node, OP_MUL) && !is_map(node, OP_DIV))
        return NULL;
    struct node *powers = node->inputs[0], *total = value_of_row(node->inputs[1]);
    if (!total || !is_map(powers, OP_EXP) || !is_map(powers->inputs[0], OP_SUB))
        return NULL;
    double one;
    if (node->op == OP_MUL) {
        if (!is_map(total, OP_DIV) || !find_constant(g, total->inputs[0], &one) || one != 1)
            return NULL;
        total = total->inputs[1];
    }
    struct node *const *shift = powers->inputs[0]->inputs;
    return reduces_rows(total, REDUCE_SUM, powers) &&
                   reduces_rows(value_of_row(shift[1]), REDUCE_MAX, shift[0])
               ? shift[0]
               : NULL;
}

/* The x of where(isnan(x), 0, x). Else NULL. */
static struct node *without_nan(struct graph *g, const struct node *node)
{
    double zero;
    if (!is_map(node, OP_SELECT))
        return NULL;
    const struct node *test = node->inputs[0];
    struct node *x = node->inputs[2];
    return is_map(test, OP_NE) && test->inputs[0] == x && test->inputs[1] == x &&
                   find_constant(g, node->inputs[1], &zero) && zero == 0
               ? x
               : NULL;
}

/* The way from the softmax's input back to the product. */
struct score_path {
    struct node *product;
    int count;
    struct score_operation {
        const struct node *node;
        int side;        /* the input that leads on */
        double constant; /* a factor, or what where() fills in */
    } operations[MAX_SCORE_OPERATIONS];
};

static bool leads_on(struct graph *g, struct score_operation *operation)
{
    const struct node *node = operation->node;
    operation->constant = 1;
    if (is_map(node, OP_SELECT))
        return operation->side > 0 &&
               find_constant(g, node->inputs[3 - operation->side], &operation->constant) &&
               operation->constant <= HIGHEST_FILL;
    return is_map(node, OP_ADD) ||
           (unscaled(g, node, &operation->constant) == node->inputs[operation->side] &&
            operation->constant > 0);
}

static bool find_product(struct graph *g, struct node *node, struct score_path *path, int depth)
{
    node = unwrapped(node);
    if (node->kind == NODE_MATMUL && !node->memory.buffer) {
        path->product = node;
        path->count = depth;
        return true;
    }
    if (node->kind != NODE_MAP || depth == MAX_SCORE_OPERATIONS)
        return false;
    for (int side = 0; side < node->n_inputs; side++) {
        path->operations[depth] = (struct score_operation){node, side};
        if (leads_on(g, &path->operations[depth]) &&
            find_product(g, node->inputs[side], path, depth + 1))
            return true;
    }
    return false;
}

/* `node` has as many batches, or one where they would be broadcast to those of `source`. */
static struct node *with_batches(struct graph *g, struct node *node, const struct shape *source,
                                 const struct shape *batches)
{
    struct shape shapes[] = {*source, *batches};
    for (int i = 0; i < 2; i++)
        for (int place = 1; place <= 2; place++)
            shapes[i].dims[shapes[i].rank - place] =
                node->shape.rank ? node->shape.dims[node->shape.rank - place] : 1;
    return node_reshape(g, node_broadcast(g, node, &shapes[0]), &shapes[1]);
}

/* The bools of where(seen, 0, -inf), which each layer of a model may spell again. Else `term`. */
static struct node *mask_behind(struct graph *g, struct node *term)
{
    struct strided_view found = strided_of(term);
    while (strided_enter_view(&found) || is_float_cast(found.base))
        if (is_float_cast(found.base))
            found.base = found.base->inputs[0];
    struct node *const *inputs = found.base->inputs;
    double seen, hidden;
    if (!is_map(found.base, OP_SELECT) || inputs[0]->count != found.base->count ||
        !find_constant(g, inputs[1], &seen) || !find_constant(g, inputs[2], &hidden) || seen != 0 ||
        hidden != -INFINITY)
        return term;
    return node_view(g, inputs[0], &found.shape, &found.layout);
}

static struct node *bias_of(struct graph *g, const struct score_operation *operation)
{
    struct node *const *inputs = operation->node->inputs;
    if (operation->node->op == OP_ADD)
        return attention_bias(g, mask_behind(g, inputs[1 - operation->side]));
    struct node *kept = operation->side == 1 ? inputs[0] : node_unary(g, OP_NOT, inputs[0]);
    struct node *bias = attention_bias(g, kept);
    return isinf(operation->constant)
               ? bias
               : node_binary(g, OP_MAX, bias, node_real(g, TYPE_F32, ABSORBING_BIAS));
}

static void apply_path(struct graph *g, const struct score_path *path, struct attention *attention)
{
    double factor = 1;
    for (int i = 0; i < path->count; i++) {
        const struct score_operation *operation = &path->operations[i];
        const enum op op = operation->node->op;
        if (op == OP_MUL || op == OP_DIV) {
            factor *= operation->constant;
            continue;
        }
        struct node *bias = bias_of(g, operation);
        if (factor != 1)
            bias = node_binary(g, OP_MUL, bias, node_real(g, TYPE_F32, factor));
        bias = with_batches(g, bias, &operation->node->shape, &attention->queries->shape);
        attention->bias = attention->bias ? node_binary(g, OP_ADD, attention->bias, bias) : bias;
    }
}

/* An operand of the first product, without the constants that it was multiplied by. */
static struct node *plain_operand(struct graph *g, struct node *operand, double *scale)
{
    struct strided_view found = strided_of(operand);
    for (;;) {
        strided_enter_views(&found);
        struct node *inner = unscaled(g, found.base, scale);
        if (!inner)
            return node_view(g, found.base, &found.shape, &found.layout);
        found.base = inner;
    }
}

/* A GPU's plain products of f32 are quicker than the step, which then only saves their memory. */
static bool is_worth_fusing(const struct graph *g, const struct node *weights)
{
    const struct device *device = weights->device ? weights->device : g->default_device;
    return weights->type != TYPE_F32 || weights->count >= MANY_SCORES ||
           device_info(device)->kind != DEVICE_GPU;
}

struct node *attention_recognize(struct graph *g, struct node *weights, struct node *values)
{
    if (g->differentiates || !type_is_float(weights->type) || !is_worth_fusing(g, weights))
        return NULL;
    struct node *cleaned = without_nan(g, unwrapped(weights));
    struct node *scores = softmax_input(g, unwrapped(cleaned ? cleaned : weights));
    struct score_path path;
    if (!scores || !find_product(g, scores, &path, 0) || path.product->type != values->type)
        return NULL;

    struct attention attention = {
        .values = values, .scale = 1, .blanks = cleaned ? BLANK_NAN_ROWS : BLANK_NO_ROWS};
    struct node *queries = plain_operand(g, path.product->inputs[0], &attention.scale);
    struct node *keys =
        node_transpose(g, plain_operand(g, path.product->inputs[1], &attention.scale));
    attention.queries = with_batches(g, queries, &queries->shape, &values->shape);
    attention.keys = with_batches(g, keys, &keys->shape, &values->shape);
    for (int i = 0; i < path.count; i++)
        if (path.operations[i].node->op != OP_SELECT)
            attention.scale *= path.operations[i].constant;
    if (!attention_can_fuse(g, &attention))
        return NULL;
    apply_path(g, &path, &attention);
    return node_attention(g, &attention);
}
