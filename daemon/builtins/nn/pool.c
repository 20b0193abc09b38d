/* max_pool and avg_pool, as PyTorch's. They keep the order in which their input's axes lie. */
#include <math.h>

#include "builtins/families.h"
#include "builtins/nn/windows.h"
#include "ir/channels_last.h"
#include "tensor/aggregate.h"
#include "tensor/axes.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

enum {
    MAX_UNROLLED_TAPS = 9
};

struct pooling {
    struct node *x;
    int first_axis; /* along which the windows slide */
    struct windows windows;
    struct padding padding;
};

static bool parse_flag(struct graph *g, const struct builtin_call *call, const char *name,
                       bool fallback)
{
    return object_to_bool(g, call_argument(call, name), fallback,
                          graph_printf(g, "%s's %s", call->builtin->name, name));
}

static struct pooling parse_pooling(struct graph *g, const struct builtin_call *call)
{
    struct node *x =
        window_operand(g, call, object_to_tensor(g, call->args[0], call->builtin->name));
    int64_t taps[MAX_WINDOW_RANK] = {0};
    window_numbers(g, call, "size", window_rank(g, call, x), 1, taps);
    struct pooling pool = {x, FIRST_WINDOW_AXIS, windows_begin(g, call, x, taps, taps)};
    pool.padding = windows_place(g, call, &pool.windows, parse_flag(g, call, "ceil_mode", false));
    if (node_lies_channels_last(x)) {
        pool.x = node_channels_last(g, x);
        pool.first_axis--;
    }
    return pool;
}

static unsigned tap_axes(const struct pooling *pool)
{
    return all_axes((int)pool->windows.rank) << pool->x->shape.rank;
}

/* The tap of each window that has this row-major number. */
static struct node *tap_of(struct graph *g, const struct pooling *pool, struct node *unfolded,
                           int64_t number)
{
    for (int axis = unfolded->shape.rank - 1; axis >= pool->x->shape.rank; axis--) {
        int64_t taps = unfolded->shape.dims[axis];
        unfolded = node_slice(g, unfolded, axis, number % taps, 1, 1);
        number /= taps;
    }
    return unfolded;
}

/* Whether the element that stands for a tap in the padding is always in the same window. */
static bool padding_repeats_taps(const struct windows *windows)
{
    for (const struct window_axis *axis = windows->axes; axis < windows->axes + windows->rank;
         axis++)
        if (axis->dilation > 1 || axis->size == 0 || axis->before >= axis->taps ||
            (axis->count - 1) * axis->stride >= axis->before + axis->size)
            return false;
    return true;
}

/* A sum or a maximum of each window's taps, where `inside` holds. A small window is spelled out, so
 * that devices work across windows rather than within one; but not for a gradient, which ties share
 * equally only in a reduction. */
static struct node *reduce_taps(struct graph *g, const struct pooling *pool, enum reduce_op op,
                                struct node *unfolded, struct node *inside)
{
    int64_t taps = windows_taps(&pool->windows);
    if (taps > MAX_UNROLLED_TAPS || g->differentiates)
        return node_reduce(g, op, unfolded, inside, tap_axes(pool));
    if (inside && (op == REDUCE_SUM || !padding_repeats_taps(&pool->windows)))
        unfolded = node_select(g, inside, unfolded,
                               node_real(g, unfolded->type, op == REDUCE_MAX ? -INFINITY : 0));
    struct node *total = tap_of(g, pool, unfolded, 0);
    for (int64_t i = 1; i < taps; i++)
        total =
            node_binary(g, op == REDUCE_MAX ? OP_MAX : OP_ADD, total, tap_of(g, pool, unfolded, i));
    return total;
}

static struct object pool_result(struct graph *g, const struct pooling *pool, struct node *reduced)
{
    struct shape shape = shape_without_axes(&reduced->shape, tap_axes(pool));
    reduced = node_reshape(g, reduced, &shape);
    return object_tensor(tensor_of(
        pool->first_axis == FIRST_WINDOW_AXIS ? reduced : node_channels_first(g, reduced)));
}

/* Where in its channel each window has the tap of that number, or -1 for the tap -1. */
static struct node *positions_of(struct graph *g, const struct pooling *pool, struct node *taps)
{
    struct node *positions = node_integer(g, TYPE_I64, 0), *rest = taps;
    int64_t stride = 1;
    for (int i = (int)pool->windows.rank - 1; i >= 0; i--) {
        const struct window_axis *axis = &pool->windows.axes[i];
        struct node *window = node_coordinate(g, &taps->shape, pool->first_axis + i);
        struct node *tap = node_binary_int(g, OP_MOD, rest, axis->taps);
        struct node *place =
            node_binary(g, OP_ADD, node_binary_int(g, OP_MUL, window, axis->stride),
                        node_binary_int(g, OP_MUL, tap, axis->dilation));
        place = node_binary_int(g, OP_SUB, place, axis->before);
        positions = node_binary(g, OP_ADD, positions, node_binary_int(g, OP_MUL, place, stride));
        rest = node_binary_int(g, OP_FLOOR_DIV, rest, axis->taps);
        stride *= axis->size;
    }
    return node_select(g, node_binary_int(g, OP_LT, taps, 0), taps, positions);
}

static struct object trace_max_pool(struct graph *g, const struct builtin_call *call)
{
    struct pooling pool = parse_pooling(g, call);
    struct node *unfolded = node_unfold(g, pool.x, pool.first_axis, &pool.windows);
    struct node *inside = node_unfold_inside(g, pool.x, pool.first_axis, &pool.windows);
    struct object *results = GRAPH_NEW(g, struct object, 2);
    results[0] = pool_result(g, &pool, reduce_taps(g, &pool, REDUCE_MAX, unfolded, inside));
    if (!parse_flag(g, call, "return_indices", false))
        return results[0];
    struct node *taps = node_reduce(g, REDUCE_ARGMAX, unfolded, inside, tap_axes(&pool));
    results[1] = pool_result(g, &pool, positions_of(g, &pool, taps));
    return object_list(OBJECT_RESULTS, results, 2);
}

/* How many taps of each window an average is taken over. What ceil_mode adds never counts. */
static struct node *count_taps(struct graph *g, const struct pooling *pool, bool counts_padding,
                               const struct node *terms)
{
    struct windows windows = pool->windows;
    for (int i = 0; counts_padding && i < windows.rank; i++) {
        windows.axes[i].size += pool->padding.before[i] + pool->padding.after[i];
        windows.axes[i].before = 0;
    }
    struct node *counted = node_unfold_inside(g, pool->x, pool->first_axis, &windows);
    if (!counted)
        return node_integer(g, terms->type, windows_taps(&windows));
    counted = node_broadcast(g, node_cast(g, counted, terms->type), &terms->shape);
    return reduce_taps(g, pool, REDUCE_SUM, counted, NULL);
}

static struct object trace_avg_pool(struct graph *g, const struct builtin_call *call)
{
    struct pooling pool = parse_pooling(g, call);
    enum type type = type_float_for(pool.x->type);
    struct node *terms = node_cast(g, node_unfold(g, pool.x, pool.first_axis, &pool.windows),
                                   sum_working_type(type));
    struct node *inside = node_unfold_inside(g, pool.x, pool.first_axis, &pool.windows);
    struct node *sums = reduce_taps(g, &pool, REDUCE_SUM, terms, inside);
    struct node *counts = count_taps(g, &pool, parse_flag(g, call, "count_padding", true), terms);
    return pool_result(g, &pool, node_cast(g, node_binary(g, OP_DIV, sums, counts), type));
}

const struct builtin pool_builtins[] = {
    {"max_pool",
     "x, size, stride=, padding=, dilation=, ceil_mode=, return_indices=", trace_max_pool},
    {"avg_pool",
     "x, size, stride=, padding=, dilation=, ceil_mode=, count_padding=", trace_avg_pool},
    {0},
};
