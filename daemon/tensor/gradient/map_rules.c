/* Derivatives of the element-wise operations. */
#include <math.h>

#include "tensor/gradient/rules.h"

static struct node *times(struct graph *g, struct node *a, struct node *b)
{
    return node_binary(g, OP_MUL, a, b);
}

static struct node *over(struct graph *g, struct node *a, struct node *b)
{
    return node_binary(g, OP_DIV, a, b);
}

static struct node *scaled(struct graph *g, struct node *a, double factor)
{
    return times(g, a, node_real(g, a->type, factor));
}

static struct node *negated(struct graph *g, struct node *a)
{
    return node_unary(g, OP_NEG, a);
}

/* The masks keep x ** 0 and 0 ** y from giving 0 * inf. */
static struct node *power_slope(struct graph *g, struct node *node, int input)
{
    struct node *base = node->inputs[0], *exponent = node->inputs[1];
    if (input == 1)
        return node_zero_unless(g, node_binary_int(g, OP_NE, base, 0),
                                times(g, node, node_unary(g, OP_LOG, base)));
    struct node *lower = node_binary(g, OP_POW, base, node_binary_int(g, OP_SUB, exponent, 1));
    return node_zero_unless(g, node_binary_int(g, OP_NE, exponent, 0), times(g, exponent, lower));
}

/* The derivative with respect to an input, where it is a formula to multiply by. Else NULL. */
static struct node *slope_of(struct graph *g, struct node *node, int input)
{
    struct node *x = node->inputs[0];
    switch (node->op) {
    case OP_MUL:
    case OP_FMA:
        return node->inputs[1 - input];
    case OP_MOD:
        return negated(g, node_binary(g, OP_FLOOR_DIV, x, node->inputs[1]));
    case OP_DIV:
        return negated(g, over(g, node, node->inputs[1]));
    case OP_POW:
        return power_slope(g, node, input);
    case OP_ABS:
        return node_unary(g, OP_SIGN, x);
    case OP_EXP:
        return node;
    case OP_EXP2:
        return scaled(g, node, M_LN2);
    case OP_SIN:
        return node_unary(g, OP_COS, x);
    case OP_COS:
        return negated(g, node_unary(g, OP_SIN, x));
    case OP_TAN:
        return node_binary_int(g, OP_ADD, times(g, node, node), 1);
    case OP_TANH:
        return node_binary_int(g, OP_ADD, negated(g, times(g, node, node)), 1);
    case OP_ERF:
        return scaled(g, node_unary(g, OP_EXP, negated(g, times(g, x, x))), M_2_SQRTPI);
    default:
        return NULL;
    }
}

/* The same, where it is one to divide by. */
static struct node *divisor_of(struct graph *g, struct node *node, int input)
{
    struct node *x = node->inputs[0];
    switch (node->op) {
    case OP_DIV:
        return input == 0 ? node->inputs[1] : NULL;
    case OP_SQRT:
        return node_binary(g, OP_ADD, node, node);
    case OP_LOG:
        return x;
    case OP_LOG2:
        return scaled(g, x, M_LN2);
    case OP_LOG10:
        return scaled(g, x, M_LN10);
    case OP_LOG1P:
        return node_binary_int(g, OP_ADD, x, 1);
    default:
        return NULL;
    }
}

/* An element that the loss ignores (a null, a row that was filtered out, the other side of a
 * `where`) has a gradient of 0, which must stay 0 whatever its slope is. */
static struct node *apply_factor(struct graph *g, enum op op, struct node *gradient,
                                 struct node *factor)
{
    struct node *result = node_binary(g, op, gradient, factor);
    if (factor->kind == NODE_SCALAR && isfinite(node_scalar_value(g, factor).f) &&
        node_scalar_value(g, factor).f != 0)
        return result;
    struct node *counts = node_binary(g, OP_OR, node_binary_int(g, OP_NE, gradient, 0),
                                      node_binary(g, OP_EQ, result, result));
    return node_zero_unless(g, counts, result);
}

/* Two arrays share a tie. A plain number takes it, as in relu, whose gradient then needs only its
 * result. */
static struct node *extreme_rule(struct graph *g, struct node *node, int input,
                                 struct node *gradient)
{
    struct node *other = node->inputs[1 - input];
    struct node *tied = NULL;
    if (other->kind != NODE_SCALAR)
        tied = node_zero_unless(g, node_binary(g, OP_EQ, node, node->inputs[input]),
                                scaled(g, gradient, 0.5));
    struct node *wins = node_binary(g, OP_NE, node, other);
    return tied ? node_select(g, wins, gradient, tied) : node_zero_unless(g, wins, gradient);
}

static bool has_unit_slope(enum op op, int input)
{
    return op == OP_ADD || ((op == OP_SUB || op == OP_MOD) && input == 0) ||
           (op == OP_FMA && input == 2);
}

struct node *map_rule(struct graph *g, struct node *node, int input, struct node *gradient)
{
    if (has_unit_slope(node->op, input))
        return gradient;
    switch (node->op) {
    case OP_SUB:
    case OP_NEG:
        return negated(g, gradient);
    case OP_MIN:
    case OP_MAX:
        return extreme_rule(g, node, input, gradient);
    case OP_SELECT:
        return node_zero_unless(
            g, input == 1 ? node->inputs[0] : node_unary(g, OP_NOT, node->inputs[0]), gradient);
    case OP_CAST:
        return node_cast(g, gradient, node->inputs[0]->type);
    default:
        break;
    }
    struct node *divisor = divisor_of(g, node, input);
    if (divisor)
        return apply_factor(g, OP_DIV, gradient, divisor);
    /* Without a slope it is flat between its jumps, as floor and sign are. */
    struct node *slope = slope_of(g, node, input);
    return slope ? apply_factor(g, OP_MUL, gradient, slope) : NULL;
}
