/* The arguments of searchsorted and histogram. */
#include <inttypes.h>

#include "builtins/array/count.h"
#include "builtins/families.h"
#include "relational/histogram.h"
#include "relational/search.h"
#include "tensor/axis_grouping.h"
#include "tensor/cast.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

enum {
    DEFAULT_BINS = 10
};

/* `objects` in their common type. The first is settled, and must have one axis. */
static void read_sorted(struct graph *g, const struct object objects[2], struct tensor tensors[2],
                        const char *what)
{
    tensors_unify(g, objects, 2, tensors, what);
    tensors[0] = tensor_settle(g, tensors[0]);
    if (tensor_rank(tensors[0]) != 1)
        graph_fail(g, E_SHAPE, "%s must have one axis, not the shape %s", what,
                   shape_text(tensor_shape(tensors[0])).text);
}

static struct object trace_searchsorted(struct graph *g, const struct builtin_call *call)
{
    static const char *const sides[] = {"left", "right", NULL};
    enum search_side side = object_to_choice(g, call->args[2], sides, "searchsorted's side");
    struct object objects[] = {call->args[0], call->args[1]};
    if (object_is_number(objects[1]) &&
        object_dtype(g, objects[0], "searchsorted").id != TYPE_DECIMAL)
        objects[1] = object_tensor(object_to_tensor(g, objects[1], "searchsorted's v"));
    struct tensor tensors[2];
    read_sorted(g, objects, tensors, "searchsorted's a");
    return object_tensor(search_sorted(g, tensors[0], tensors[1], side));
}

/* An end of the bins, as an f64 scalar. Over no values they are 0 and 1. */
static struct node *extreme_of(struct graph *g, struct tensor x, bool is_high)
{
    struct axis_grouping all = axis_grouping(tensor_shape(x), 1);
    struct tensor extreme =
        aggregate_apply(g, &all.grouping, is_high ? AGGREGATE_MAX : AGGREGATE_MIN, x, 0, NULL);
    struct node *end = node_cast(g, tensor_data(extreme), TYPE_F64);
    if (extreme.valid)
        end = node_select(g, extreme.valid, end, node_integer(g, TYPE_F64, is_high));
    return node_reshape(g, end, &(struct shape){0});
}

static void read_range(struct graph *g, const struct object *given, struct node *ends[2])
{
    struct list items = object_to_items(g, given);
    if (items.count != 2)
        graph_fail(g, E_INVALID, "histogram's range is [low, high], not %s",
                   object_describe(g, *given));
    double values[2];
    for (int i = 0; i < 2; i++) {
        values[i] = object_to_real(g, items.items[i], "an end of histogram's range");
        ends[i] = node_real(g, TYPE_F64, values[i]);
    }
    if (values[0] > values[1])
        graph_fail(g, E_VALUE, "histogram's range must ascend, but is [%g, %g]", values[0],
                   values[1]);
}

/* Gives `x` the type of the edges. */
static struct tensor even_edges(struct graph *g, const struct builtin_call *call, struct tensor *x)
{
    int64_t n_bins = DEFAULT_BINS;
    if (object_is_given(call->args[1]))
        n_bins = object_to_integer(g, call->args[1], "histogram's bins");
    if (n_bins < 1 || n_bins >= MAX_ELEMENTS)
        graph_fail(g, E_VALUE, "histogram cannot have %" PRId64 " bins", n_bins);
    if (x->dtype.id != TYPE_DECIMAL)
        tensor_require_plain(g, *x, "histogram's x, unless bins= lists the edges,");
    enum type type = type_is_float(x->dtype.id) && x->dtype.id != TYPE_F64 ? TYPE_F32 : TYPE_F64;
    *x = tensor_cast(g, *x, dtype_of(type), false);
    struct node *ends[2];
    if (object_is_given(call->args[2]))
        read_range(g, &call->args[2], ends);
    else
        for (int i = 0; i < 2; i++)
            ends[i] = extreme_of(g, *x, i);
    return tensor_of(histogram_even_edges(g, ends[0], ends[1], n_bins, type));
}

static struct object trace_histogram(struct graph *g, const struct builtin_call *call)
{
    struct object bins = call->args[1];
    struct tensor x = object_to_tensor(g, call->args[0], "histogram's x"), edges, weights = {0};
    bool is_weighted = object_is_given(call->args[3]);
    if (is_weighted)
        weights = tensor_flatten(g, count_weights(g, call->args[3], &x, "histogram"));
    x = tensor_flatten(g, x);
    if (bins.kind == OBJECT_LIST || (bins.kind == OBJECT_TENSOR && tensor_rank(bins.tensor) > 0)) {
        struct tensor tensors[2];
        read_sorted(g, (struct object[]){bins, object_tensor(x)}, tensors, "histogram's bins");
        edges = tensors[0];
        x = tensors[1];
        if (tensor_size(edges) < 2)
            graph_fail(g, E_SHAPE, "histogram's bins must have at least two edges");
    } else {
        edges = even_edges(g, call, &x);
    }
    struct object *results = GRAPH_NEW(g, struct object, 2);
    results[0] = object_tensor(histogram_count(g, x, edges, is_weighted ? &weights : NULL));
    results[1] = object_tensor(TENSOR_MOVE(g, edges, node_pin, tensor_device(x)));
    return object_list(OBJECT_RESULTS, results, 2);
}

const struct builtin bins_builtins[] = {
    {"searchsorted", "a, v, side=", trace_searchsorted},
    {"histogram", "x, bins=, range=, weights=", trace_histogram},
    {0},
};
