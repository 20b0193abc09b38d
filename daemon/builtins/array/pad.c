/* pad, and the triangles of matrices, which put zeros around part of an array too. */
#include "tensor/pad.h"

#include "builtins/families.h"
#include "ir/channels_last.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

static const char *const mode_names[] = {"constant", "edge", "reflect", "symmetric", "wrap", NULL};

static int64_t parse_width(struct graph *g, struct object object)
{
    int64_t width = object_to_integer(g, object, "a width of pad");
    if (width < -MAX_ELEMENTS || width > MAX_ELEMENTS)
        graph_fail(g, E_SHAPE, "a width of pad is too large: an array has at most 2^47 elements");
    return width;
}

/* The pair of widths for each axis, or one for all. */
static struct list parse_pairs(struct graph *g, const struct object *widths)
{
    if (object_is_sequence(*widths) &&
        (widths->list.count == 0 || object_is_sequence(widths->list.items[0])))
        return widths->list;
    if (widths->kind != OBJECT_TENSOR || tensor_rank(widths->tensor) != 2)
        return (struct list){1, widths};
    struct tensor rows = tensor_settle(g, widths->tensor);
    const struct shape row = {1, {tensor_shape(rows)->dims[1]}};
    int count = (int)MIN(tensor_shape(rows)->dims[0], MAX_RANK + 1);
    struct object *pairs = GRAPH_NEW(g, struct object, count);
    for (int i = 0; i < count; i++) {
        struct tensor pair = TENSOR_MOVE(g, rows, node_slice, 0, i, 1, 1);
        pairs[i] = object_tensor(TENSOR_MOVE(g, pair, node_reshape, &row));
    }
    return (struct list){count, pairs};
}

static struct pad_widths parse_widths(struct graph *g, const struct object *given,
                                      const struct object *given_axes, int rank)
{
    static const char what[] = "pad's axes";
    bool has_axes = object_is_given(*given_axes);
    int count = has_axes ? __builtin_popcount(object_to_axes(g, *given_axes, rank, what)) : rank;
    struct list pairs = parse_pairs(g, given), axes = object_to_items(g, given_axes);
    if (pairs.count != 1 && pairs.count != count)
        graph_fail(g, E_SHAPE, "pad needs one pair of widths, or one for each of %d axes", count);
    struct pad_widths widths = {0};
    for (int i = 0; i < count; i++) {
        int axis = has_axes ? object_to_axis(g, axes.items[i], rank, what) : i;
        struct list pair = object_to_items(g, &pairs.items[pairs.count == 1 ? 0 : i]);
        if (pair.count != 1 && pair.count != 2)
            graph_fail(g, E_SHAPE, "pad's widths are [before, after], not %d numbers", pair.count);
        widths.before[axis] = parse_width(g, pair.items[0]);
        widths.after[axis] = parse_width(g, pair.items[pair.count - 1]);
    }
    return widths;
}

static struct tensor zero_like(struct graph *g, struct tensor x, const char *what)
{
    tensor_require_plain(g, x, what);
    return tensor_of(node_integer(g, x.dtype.id, 0));
}

static struct tensor parse_value(struct graph *g, struct object given, struct tensor x)
{
    struct tensor value = zero_like(g, x, "pad with a constant");
    if (given.kind != OBJECT_ABSENT)
        value = tensor_settle(g, object_to_tensor_as(g, given, x.dtype, "pad's value"));
    if (tensor_size(value) != 1)
        graph_fail(g, E_SHAPE, "pad's value must be a scalar, not %s", object_describe(g, given));
    return TENSOR_MOVE(g, value, node_reshape, &(struct shape){0});
}

static struct pad_widths with_channels_last(struct pad_widths widths, int rank)
{
    struct pad_widths moved = widths;
    for (int axis = 1; axis < rank; axis++) {
        moved.before[axis] = widths.before[axis + 1 < rank ? axis + 1 : 1];
        moved.after[axis] = widths.after[axis + 1 < rank ? axis + 1 : 1];
    }
    return moved;
}

static struct object trace_pad(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = object_to_array(g, call->args[0], "pad's argument");
    struct pad_widths widths = parse_widths(g, &call->args[1], &call->args[4], tensor_rank(x));
    enum pad_mode mode = object_to_choice(g, call->args[2], mode_names, "pad's mode");
    struct tensor fill = mode == PAD_CONSTANT ? parse_value(g, call->args[3], x) : x;
    if (!node_lies_channels_last(x.planes[0]))
        return object_tensor(tensor_pad(g, x, widths, mode, fill));
    x = TENSOR_MOVE(g, x, node_channels_last);
    x = tensor_pad(g, x, with_channels_last(widths, tensor_rank(x)), mode, fill);
    return object_tensor(TENSOR_MOVE(g, x, node_channels_first));
}

/* It stays on the device, so that a new one compiles nothing. */
static struct node *parse_diagonal(struct graph *g, struct object given, const char *name)
{
    if (!object_is_given(given))
        return node_integer(g, TYPE_I64, 0);
    const char *what = graph_printf(g, "%s's k", name);
    struct tensor k = object_to_array(g, given, what);
    if (!type_is_integer(k.dtype.id) || tensor_size(k) != 1 || k.valid)
        graph_fail(g, E_TYPE, "%s must be an integer, not %s", what, object_describe(g, given));
    k = object_to_tensor_as(g, object_tensor(k), dtype_of(TYPE_I64), what);
    return node_reshape(g, tensor_data(k), &(struct shape){0});
}

/* The variant is true for the upper triangle. */
static struct object trace_triangle(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name;
    struct tensor x = object_to_array(g, call->args[0], name), zero = zero_like(g, x, name);
    const struct shape *shape = tensor_shape(x);
    if (shape->rank < 2)
        graph_fail(g, E_SHAPE, "%s takes matrices, not %s", name, shape_text(shape).text);
    struct node *k = parse_diagonal(g, call->args[1], name);
    struct node *diagonals = node_binary(g, OP_SUB, node_coordinate(g, shape, shape->rank - 1),
                                         node_coordinate(g, shape, shape->rank - 2));
    struct node *kept = call->builtin->variant ? node_binary(g, OP_LE, k, diagonals)
                                               : node_binary(g, OP_LE, diagonals, k);
    return object_tensor(tensor_select(g, kept, x, zero));
}

const struct builtin pad_builtins[] = {
    {"pad", "x, widths, mode=, value=, axes=", trace_pad},
    {"tril", "x, k=", trace_triangle, false},
    {"triu", "x, k=", trace_triangle, true},
    {0},
};
