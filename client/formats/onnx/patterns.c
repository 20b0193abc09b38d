#include "formats/onnx/patterns.h"

#include <math.h>

#include "formats/onnx/constant.h"

/* Input `index` of the node that made `operand`, if that is an `op_type`. Accepts NULL. */
static struct onnx_operand *input_of(const struct onnx_operand *operand, const char *op_type,
                                     size_t index)
{
    return operand && call_is(operand->maker, op_type) ? call_input(operand->maker, index) : NULL;
}

static bool is_near(const struct onnx_operand *operand, double wanted)
{
    double value;
    return constant_number(operand, &value) && fabs(value - wanted) <= 0x1p-23 * fabs(wanted);
}

static bool is_scalar_near(const struct onnx_operand *operand, double wanted)
{
    return is_near(operand, wanted) && operand->constant->n_dims == 0;
}

/* x, if `operand` is x op number, or number op x where the order does not matter. */
static struct onnx_operand *beside(const struct onnx_operand *operand, const char *op_type,
                                   double number)
{
    bool commutes = strcmp(op_type, "Add") == 0 || strcmp(op_type, "Mul") == 0;
    for (size_t side = 0; side <= commutes; side++)
        if (is_scalar_near(input_of(operand, op_type, !side), number))
            return input_of(operand, op_type, side);
    return NULL;
}

/* x, if `operand` is that reduction of it along one axis, which it keeps. */
static struct onnx_operand *under_reduction(const struct onnx_operand *operand, const char *op_type,
                                            double *axis)
{
    struct onnx_operand *x = input_of(operand, op_type, 0);
    if (!x || call_integer(operand->maker, "keepdims", 1) != 1)
        return NULL;
    const Onnx__Attribute *axes = call_attribute(operand->maker, "axes");
    if (!axes)
        return constant_number(call_input(operand->maker, 1), axis) ? x : NULL;
    *axis = axes->n_integers ? (double)axes->integers[0] : 0;
    return axes->n_integers == 1 ? x : NULL;
}

/* x, if `operand` is its mean along the last axis. */
static struct onnx_operand *under_mean(const struct onnx_operand *operand)
{
    double axis;
    struct onnx_operand *x = under_reduction(operand, "ReduceMean", &axis);
    return x && axis == -1 ? x : NULL;
}

static bool is_square(const struct onnx_operand *operand, const struct onnx_operand *x)
{
    return beside(operand, "Pow", 2) == x ||
           (input_of(operand, "Mul", 0) == x && input_of(operand, "Mul", 1) == x);
}

/* Of x / root, where root is sqrt(mean(x ** 2) + epsilon). */
static struct onnx_pattern find_norm(struct onnx_operand *x, const struct onnx_operand *root)
{
    const struct onnx_operand *sum = input_of(root, "Sqrt", 0);
    struct onnx_pattern norm = {"rms_norm", x, "eps"};
    if (!is_square(under_mean(input_of(sum, "Add", 0)), x) ||
        !constant_number(input_of(sum, "Add", 1), &norm.number) || !(norm.number >= 0))
        return (struct onnx_pattern){0};
    struct onnx_operand *uncentred = input_of(x, "Sub", 0);
    if (uncentred && under_mean(input_of(x, "Sub", 1)) == uncentred)
        return (struct onnx_pattern){"layer_norm", uncentred, "eps", norm.number};
    return norm;
}

static const struct onnx_operand *under_reciprocal(const struct onnx_operand *operand)
{
    return is_scalar_near(input_of(operand, "Div", 0), 1) ? input_of(operand, "Div", 1)
                                                          : input_of(operand, "Reciprocal", 0);
}

/* x, if `operand` is 1 + erf(x / sqrt(2)). */
static struct onnx_operand *under_gate(const struct onnx_operand *operand)
{
    const struct onnx_operand *scaled = input_of(beside(operand, "Add", 1), "Erf", 0);
    struct onnx_operand *x = beside(scaled, "Div", M_SQRT2);
    return x ? x : beside(scaled, "Mul", M_SQRT1_2);
}

/* Of a * b, where a is itself a product, and the three factors are x, its gate and a half. */
static struct onnx_pattern find_gelu(const struct onnx_operand *a, struct onnx_operand *b)
{
    struct onnx_operand *factors[] = {input_of(a, "Mul", 0), input_of(a, "Mul", 1), b};
    for (int gate = 0; gate < 3; gate++) {
        struct onnx_operand *x = under_gate(factors[gate]);
        const struct onnx_operand *next = factors[(gate + 1) % 3], *last = factors[(gate + 2) % 3];
        if (x &&
            ((next == x && is_scalar_near(last, 0.5)) || (last == x && is_scalar_near(next, 0.5))))
            return (struct onnx_pattern){"gelu", x};
    }
    return (struct onnx_pattern){0};
}

/* Of x - offset, where the offset is log(sum(exp(x))). */
static struct onnx_pattern find_log_softmax(struct onnx_operand *x,
                                            const struct onnx_operand *offset)
{
    struct onnx_pattern found = {"log_softmax", x, "axis"};
    const struct onnx_operand *powers =
        under_reduction(input_of(offset, "Log", 0), "ReduceSum", &found.number);
    return input_of(powers, "Exp", 0) == x ? found : (struct onnx_pattern){0};
}

struct onnx_pattern pattern_find(const struct onnx_call *call)
{
    struct onnx_pattern found = {0};
    if (call->node->n_inputs != 2 || !call->inputs[0] || !call->inputs[1])
        return found;
    if (call_is(call, "Sub"))
        return find_log_softmax(call->inputs[0], call->inputs[1]);
    if (call_is(call, "Div"))
        return find_norm(call->inputs[0], call->inputs[1]);
    for (int side = 0; side < 2 && !found.function && call_is(call, "Mul"); side++) {
        found = find_gelu(call->inputs[side], call->inputs[!side]);
        if (!found.function)
            found = find_norm(call->inputs[side], under_reciprocal(call->inputs[!side]));
    }
    return found;
}
