/* Counting by value: count_distinct and bincount. A pending filter is never applied. */
#include <inttypes.h>

#include "builtins/families.h"
#include "relational/group_codes.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/promote.h"

static struct object trace_count_distinct(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = tensor_flatten(g, object_to_tensor(g, call->args[0], "count_distinct's x"));
    struct tensor key = tensor_with_valid(x, NULL);
    struct groups groups = groups_find(g, (struct key_request){1, {&key, tensor_live(g, x)}});
    struct node *count = node_integer(g, TYPE_I64, groups.used->count);
    return object_tensor(tensor_of(node_pin(g, count, tensor_device(x))));
}

static struct tensor read_bins(struct graph *g, struct object object)
{
    bool is_empty_list = object.kind == OBJECT_LIST && object.list.count == 0;
    struct tensor x = is_empty_list
                          ? object_to_tensor_as(g, object, dtype_of(TYPE_I64), "bincount's x")
                          : object_to_tensor(g, object, "bincount's x");
    if (!type_is_integer(x.dtype.id) && x.dtype.id != TYPE_BOOL)
        graph_fail(g, E_TYPE, "bincount counts integers, not %s", dtype_name(x.dtype).text);
    if (tensor_rank(x) != 1)
        graph_fail(g, E_SHAPE, "bincount's x must have one axis, not the shape %s",
                   shape_text(tensor_shape(x)).text);
    return x;
}

/* Leaves the two with one pending filter. */
static struct tensor read_weights(struct graph *g, struct object object, struct tensor *x)
{
    struct tensor weights = object_to_tensor(g, object, "bincount's weights");
    tensor_require_plain(g, weights, "bincount's weights");
    if (weights.keep != x->keep) {
        weights = tensor_settle(g, weights);
        *x = tensor_settle(g, *x);
    }
    if (!shape_equal(tensor_shape(weights), tensor_shape(*x)))
        graph_fail(g, E_SHAPE, "bincount's weights have the shape %s, but x has %s",
                   shape_text(tensor_shape(weights)).text, shape_text(tensor_shape(*x)).text);
    return weights;
}

/* Each value's bin, and one more bin than the highest: none if there are no values. */
static struct key_codes find_bins(struct graph *g, struct tensor x)
{
    struct node *live = tensor_live(g, x);
    struct node *bins = tensor_data(x);
    if (type_is_signed(x.dtype.id))
        bins = node_check(g, bins, node_both(g, node_binary_int(g, OP_LT, bins, 0), live), E_VALUE,
                          "bincount cannot count the negative value");
    else
        bins = node_binary_int(g, OP_MIN, node_cast(g, bins, TYPE_U64), MAX_ELEMENTS);
    struct node *highest = node_reduce(g, REDUCE_MAX, node_cast(g, bins, TYPE_I64), live, 1);
    union scalar read;
    graph_read(g, &highest, 1, &read);
    if (read.i >= MAX_ELEMENTS)
        graph_fail(g, E_LIMIT, "bincount would need more than %" PRId64 " bins", MAX_ELEMENTS);
    bins = node_cast(g, tensor_data(x), TYPE_I64);
    return (struct key_codes){MAX(read.i, -1) + 1,
                              live ? node_select(g, live, bins, node_integer(g, TYPE_I64, -1))
                                   : bins};
}

static struct object trace_bincount(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = read_bins(g, call->args[0]), weights = {0};
    if (object_is_given(call->args[1]))
        weights = read_weights(g, call->args[1], &x);
    int64_t least = 0;
    if (object_is_given(call->args[2]))
        least = object_to_integer(g, call->args[2], "bincount's minlength");
    if (least < 0)
        graph_fail(g, E_VALUE, "bincount's minlength must not be negative, but is %" PRId64, least);

    struct key_codes bins = find_bins(g, x);
    int64_t count = MAX(bins.count, least);
    bins.count = MAX(count, 1);
    struct groups groups = groups_of_codes(bins);
    const struct grouping *grouping = &groups.grouping;
    struct node *totals =
        tensor_data(weights)
            ? grouping->fold(g, grouping, REDUCE_SUM, node_cast(g, tensor_data(weights), TYPE_F64),
                             weights.valid)
            : grouping->count(g, grouping, NULL);
    if (tensor_data(weights))
        totals = node_binary_int(g, OP_ADD, totals, 0); /* an empty bin's sum is -0.0 */
    return object_tensor(tensor_of(node_slice(g, totals, 0, 0, count, 1)));
}

const struct builtin count_builtins[] = {
    {"count_distinct", "x", trace_count_distinct},
    {"bincount", "x, weights=, minlength=", trace_bincount},
    {0},
};
