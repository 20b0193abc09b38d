/* conv and conv_transpose, as PyTorch's. Both bring their operands to the order that node_convolve
 * takes, with channels last. */
#include <inttypes.h>

#include "builtins/families.h"
#include "builtins/math/matmul.h"
#include "builtins/nn/windows.h"
#include "ir/channels_last.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/pad.h"
#include "tensor/promote.h"

struct layer {
    struct node *x, *weight, *bias; /* the last may be NULL */
    int64_t groups;
    struct windows windows;
};

static struct layer parse_layer(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct tensor operands[3];
    bool has_bias = object_is_given(call->args[2]);
    tensors_unify(g, call->args, 2 + has_bias, operands, name);
    struct layer layer = {window_operand(g, call, operands[0]),
                          window_operand(g, call, operands[1]),
                          has_bias ? window_operand(g, call, operands[2]) : NULL, 1};
    const struct shape *weight = &layer.weight->shape;
    if (window_rank(g, call, layer.x) != weight->rank - FIRST_WINDOW_AXIS)
        graph_fail(g, E_SHAPE, "%s's weight, %s, must have as many axes as its input, %s", name,
                   shape_text(weight).text, shape_text(&layer.x->shape).text);
    window_numbers(g, call, "groups", 1, 1, &layer.groups);
    if (weight->dims[0] % layer.groups != 0)
        graph_fail(g, E_SHAPE,
                   "the first axis of %s's weight, %s, does not make %" PRId64 " groups", name,
                   shape_text(weight).text, layer.groups);
    layer.windows = windows_begin(g, call, layer.x, &weight->dims[FIRST_WINDOW_AXIS], NULL);
    return layer;
}

static void require_channels(struct graph *g, const struct builtin_call *call,
                             const struct layer *layer, wide_int channels)
{
    if (layer->x->shape.dims[1] != channels)
        graph_fail(g, E_SHAPE, "%s's weight, %s, is for %.0f channels, but the input is %s",
                   call->builtin->name, shape_text(&layer->weight->shape).text, (double)channels,
                   shape_text(&layer->x->shape).text);
}

/* [groups, first axis / groups, taps..., second axis] */
static struct node *grouped_weight(struct graph *g, const struct layer *layer)
{
    struct node *weight = node_channels_last(g, layer->weight);
    struct shape shape = weight->shape;
    shape.dims[0] /= layer->groups;
    shape_insert_axis(g, &shape, 0, layer->groups);
    return node_reshape(g, weight, &shape);
}

static struct object apply_layer(struct graph *g, const struct builtin_call *call,
                                 const struct layer *layer, struct node *x, struct node *weight)
{
    enum precision precision = object_to_precision(g, call_argument(call, "precision"));
    struct node *y = node_convolve(g, x, weight, &layer->windows, precision);
    if (layer->bias) {
        const struct shape *own = &layer->bias->shape;
        int64_t filters = y->shape.dims[y->shape.rank - 1];
        if (own->rank > 1 || (own->rank == 1 && own->dims[0] != filters))
            graph_fail(g, E_SHAPE, "%s's bias must be a scalar or have shape [%" PRId64 "], not %s",
                       call->builtin->name, filters, shape_text(own).text);
        y = node_binary(g, OP_ADD, y, layer->bias);
    }
    return object_tensor(tensor_of(node_channels_first(g, y)));
}

/* A channel of zeros after the others. */
static struct node *with_spare_channel(struct graph *g, struct node *x)
{
    const struct tensor zero = tensor_of(node_integer(g, x->type, 0));
    return tensor_data(
        tensor_pad(g, tensor_of(x), (struct pad_widths){.after = {0, 1}}, PAD_CONSTANT, zero));
}

static struct object trace_conv(struct graph *g, const struct builtin_call *call)
{
    struct layer layer = parse_layer(g, call);
    require_channels(g, call, &layer, (wide_int)layer.weight->shape.dims[1] * layer.groups);
    windows_place(g, call, &layer.windows, false);
    /* Tensor cores are fed much faster with whole pixels of a colour image than with elements. */
    bool is_half = layer.x->type == TYPE_F16 || layer.x->type == TYPE_BF16;
    if (is_half && layer.groups == 1 && layer.x->shape.dims[1] == 3) {
        layer.x = with_spare_channel(g, layer.x);
        layer.weight = with_spare_channel(g, layer.weight);
    }
    return apply_layer(g, call, &layer, node_channels_last(g, layer.x), grouped_weight(g, &layer));
}

/* `x`, with channels last, and zeros between its elements so that they lie a stride apart. */
static struct node *spread_out(struct graph *g, struct node *x, const struct windows *windows)
{
    struct shape shape = x->shape;
    for (int i = 0; i < windows->rank; i++)
        if (shape.dims[1 + i] > 0)
            shape.dims[1 + i] = (wide_int)shape.dims[1 + i] * windows->axes[i].stride > MAX_ELEMENTS
                                    ? MAX_ELEMENTS + 1
                                    : (shape.dims[1 + i] - 1) * windows->axes[i].stride + 1;
    if (shape_equal(&shape, &x->shape))
        return x;
    struct node *zeros = node_broadcast(g, node_integer(g, x->type, 0), &shape);
    struct layout layout = layout_contiguous(&shape);
    for (int i = 0; i < windows->rank; i++)
        layout.strides[1 + i] *= shape.dims[1 + i] > 1 ? windows->axes[i].stride : 0;
    return node_place(g, zeros, x, &layout);
}

/* Turns the windows into those that slide over the input once it is spread out. */
static void transpose_windows(struct graph *g, const struct builtin_call *call,
                              struct windows *windows)
{
    struct padding padding = padding_parse(g, call, (int)windows->rank, -INT32_MAX);
    int64_t extra[MAX_WINDOW_RANK] = {0};
    window_numbers(g, call, "output_padding", (int)windows->rank, 0, extra);
    for (int i = 0; i < windows->rank; i++) {
        struct window_axis *axis = &windows->axes[i];
        int64_t spread = (axis->size - 1) * axis->stride + 1, reach = window_axis_reach(axis);
        int64_t full = spread + reach + extra[i];
        padding_share(&padding, i, full - axis->size * axis->stride);
        axis->count = full - padding.before[i] - padding.after[i];
        if (axis->count < 1)
            graph_fail(g, E_SHAPE, "conv_transpose's result would have nothing along axis %d",
                       FIRST_WINDOW_AXIS + i);
        axis->size = MAX(spread, 0);
        axis->stride = 1;
        axis->before = reach - padding.before[i];
    }
}

/* It is a convolution of the input spread out, with the taps reversed. */
static struct object trace_conv_transpose(struct graph *g, const struct builtin_call *call)
{
    struct layer layer = parse_layer(g, call);
    require_channels(g, call, &layer, layer.weight->shape.dims[0]);
    struct node *x = spread_out(g, node_channels_last(g, layer.x), &layer.windows);
    transpose_windows(g, call, &layer.windows);
    struct node *weight = grouped_weight(g, &layer);
    int last = weight->shape.rank - 1, order[MAX_RANK] = {0, last};
    order[last] = 1;
    for (int axis = 2; axis < last; axis++) {
        int64_t taps = weight->shape.dims[axis];
        weight = node_slice(g, weight, axis, taps - 1, taps, -1);
        order[axis] = axis;
    }
    return apply_layer(g, call, &layer, x, node_permute(g, weight, order));
}

const struct builtin conv_builtins[] = {
    {"conv", "x, weight, bias=, stride=, padding=, dilation=, groups=, precision=", trace_conv},
    {"conv_transpose",
     "x, weight, bias=, stride=, padding=, output_padding=, dilation=, groups=, precision=",
     trace_conv_transpose},
    {0},
};
