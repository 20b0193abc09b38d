#include "builtins/nn/windows.h"

#include <inttypes.h>

#include "builtins/math/matmul.h"
#include "tensor/convert.h"

struct node *window_operand(struct graph *g, const struct builtin_call *call, struct tensor x)
{
    if (x.dtype.id == TYPE_BOOL)
        graph_fail(g, E_TYPE, "%s takes numbers, not bool", call->builtin->name);
    return tensor_require_dense(g, x, call->builtin->name);
}

static int64_t parse_number(struct graph *g, struct object object, int64_t least, const char *what)
{
    int64_t number = object_to_integer(g, object, what);
    if (number < least || number > INT32_MAX)
        graph_fail(g, E_INVALID, "%s must be from %" PRId64 " to %d, not %" PRId64, what, least,
                   INT32_MAX, number);
    return number;
}

void window_numbers(struct graph *g, const struct builtin_call *call, const char *name, int rank,
                    int64_t least, int64_t *numbers)
{
    struct object given = call_argument(call, name);
    if (!object_is_given(given))
        return;
    const char *what = graph_printf(g, "%s's %s", call->builtin->name, name);
    struct list list = object_to_items(g, &given);
    if (list.count != 1 && list.count != rank)
        graph_fail(g, E_SHAPE, "%s must be one number, or %d: one for each axis", what, rank);
    for (int i = 0; i < rank; i++)
        numbers[i] = parse_number(g, list.items[i % list.count], least, what);
}

int window_rank(struct graph *g, const struct builtin_call *call, const struct node *x)
{
    int rank = x->shape.rank - FIRST_WINDOW_AXIS;
    if (rank < 1 || rank > MAX_WINDOW_RANK)
        graph_fail(g, E_SHAPE, "%s takes [batch, channels] and 1 to %d more axes, not %s",
                   call->builtin->name, MAX_WINDOW_RANK, shape_text(&x->shape).text);
    return rank;
}

struct windows windows_begin(struct graph *g, const struct builtin_call *call, const struct node *x,
                             const int64_t *taps, const int64_t *default_strides)
{
    int rank = window_rank(g, call, x);
    int64_t strides[] = {1, 1, 1}, dilations[] = {1, 1, 1};
    for (int i = 0; default_strides && i < rank; i++)
        strides[i] = default_strides[i];
    window_numbers(g, call, "stride", rank, 1, strides);
    window_numbers(g, call, "dilation", rank, 1, dilations);
    struct windows windows = {rank};
    for (int i = 0; i < rank; i++) {
        if (taps[i] < 1 || taps[i] > MAX_ELEMENTS / dilations[i])
            graph_fail(g, E_SHAPE, "%s's window is %s", call->builtin->name,
                       taps[i] < 1 ? "empty" : "too large");
        windows.axes[i] = (struct window_axis){x->shape.dims[FIRST_WINDOW_AXIS + i],
                                               .taps = taps[i], strides[i], dilations[i]};
    }
    return windows;
}

struct padding padding_parse(struct graph *g, const struct builtin_call *call, int rank,
                             int64_t least)
{
    static const char *const rules[] = {"valid", "same", "same_lower", NULL};
    struct object given = call_argument(call, "padding");
    struct padding padding = {PADDING_GIVEN};
    if (!object_is_given(given))
        return padding;
    const char *what = graph_printf(g, "%s's padding", call->builtin->name);
    if (given.kind == OBJECT_STRING)
        return (struct padding){object_to_choice(g, given, rules, what)};
    struct list list = object_to_items(g, &given);
    if (list.count != 1 && list.count != rank && list.count != 2 * rank)
        graph_fail(g, E_SHAPE,
                   "%s must be one number, one for each of %d axes, or those before each and then "
                   "those after",
                   what, rank);
    for (int i = 0; i < rank; i++) {
        padding.before[i] = parse_number(g, list.items[i % list.count], least, what);
        padding.after[i] = parse_number(g, list.items[(rank + i) % list.count], least, what);
    }
    return padding;
}

void padding_share(struct padding *padding, int axis, int64_t total)
{
    if (padding->rule == PADDING_GIVEN)
        return;
    int64_t smaller = (total - (total & 1)) / 2;
    padding->before[axis] = padding->rule == PADDING_SAME ? smaller : total - smaller;
    padding->after[axis] = total - padding->before[axis];
}

struct padding windows_place(struct graph *g, const struct builtin_call *call,
                             struct windows *windows, bool rounds_up)
{
    struct padding padding = padding_parse(g, call, (int)windows->rank, 0);
    for (int i = 0; i < windows->rank; i++) {
        struct window_axis *axis = &windows->axes[i];
        int64_t extent = window_axis_reach(axis) + 1,
                left_over = (axis->size - 1) % axis->stride + 1;
        padding_share(&padding, i, MAX(extent - left_over, 0));
        int64_t padded = padding.before[i] + axis->size + padding.after[i];
        int64_t slack = padded - extent + (rounds_up ? axis->stride - 1 : 0);
        if (slack < 0)
            graph_fail(g, E_SHAPE,
                       "%s's window spans %" PRId64 " along axis %d, which has %" PRId64
                       " with its padding",
                       call->builtin->name, extent, FIRST_WINDOW_AXIS + i, padded);
        axis->before = padding.before[i];
        axis->count = slack / axis->stride + 1;
        if (rounds_up && (axis->count - 1) * axis->stride >= axis->before + axis->size)
            axis->count--;
    }
    return padding;
}
