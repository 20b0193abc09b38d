/* The arguments of count_distinct and bincount. */
#include "builtins/array/count.h"

#include <inttypes.h>

#include "builtins/families.h"
#include "relational/count.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/statistic.h"

static struct object trace_count_distinct(struct graph *g, const struct builtin_call *call)
{
    return object_tensor(
        count_distinct(g, object_to_tensor(g, call->args[0], "count_distinct's x")));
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

struct tensor count_weights(struct graph *g, struct object object, struct tensor *x,
                            const char *function)
{
    const char *what = graph_printf(g, "%s's weights", function);
    struct tensor weights = statistic_input(g, object_to_tensor(g, object, what), what);
    if (weights.keep != x->keep) {
        weights = tensor_settle(g, weights);
        *x = tensor_settle(g, *x);
    }
    if (!shape_equal(tensor_shape(weights), tensor_shape(*x)))
        graph_fail(g, E_SHAPE, "%s have the shape %s, but x has %s", what,
                   shape_text(tensor_shape(weights)).text, shape_text(tensor_shape(*x)).text);
    return weights;
}

static struct object trace_bincount(struct graph *g, const struct builtin_call *call)
{
    struct tensor x = read_bins(g, call->args[0]), weights = {0};
    bool is_weighted = object_is_given(call->args[1]);
    if (is_weighted)
        weights = count_weights(g, call->args[1], &x, "bincount");
    int64_t least = 0;
    if (object_is_given(call->args[2]))
        least = object_to_integer(g, call->args[2], "bincount's minlength");
    if (least < 0)
        graph_fail(g, E_VALUE, "bincount's minlength must not be negative, but is %" PRId64, least);
    return object_tensor(count_bins(g, x, is_weighted ? &weights : NULL, least));
}

const struct builtin count_builtins[] = {
    {"count_distinct", "x", trace_count_distinct},
    {"bincount", "x, weights=, minlength=", trace_bincount},
    {0},
};
