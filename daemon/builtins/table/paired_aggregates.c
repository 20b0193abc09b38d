/* first, last, arg_min, arg_max, covar and corr of whole columns: all the rows are one group. */
#include "builtins/families.h"
#include "builtins/table/grouped_call.h"
#include "tensor/axis_grouping.h"
#include "tensor/literal.h"
#include "tensor/move.h"

static struct object trace_paired(struct graph *g, const struct builtin_call *call)
{
    const char *name = call->builtin->name, *what = graph_printf(g, "%s's argument", name);
    const struct grouped_function *function = call_find_grouped(name, NULL, 0);
    for (int i = 0; i <= function->takes_second; i++) {
        call->args[i] = object_tensor(object_to_tensor(g, call->args[i], what));
        if (tensor_rank(call->args[i].tensor) != 1)
            graph_fail(g, E_SHAPE, "%s must have one axis, not the shape %s", what,
                       shape_text(tensor_shape(call->args[i].tensor)).text);
    }
    struct tensor rows = call->args[0].tensor;
    struct group_aggregate aggregate = grouped_call_of(g, rows, function, call).aggregate;
    aggregate.second.valid = node_both(g, aggregate.second.valid, rows.keep);
    struct axis_grouping all = axis_grouping(tensor_shape(rows), 1);
    struct tensor result = group_aggregate_pairs(g, &all.grouping, &aggregate);
    return object_tensor(TENSOR_MOVE(g, result, node_reshape, &(struct shape){0}));
}

const struct builtin paired_aggregate_builtins[] = {
    {"first", "x, where=, skip_nulls=", trace_paired},
    {"last", "x, where=, skip_nulls=", trace_paired},
    {"arg_min", "x, by, where=, skip_nulls=", trace_paired},
    {"arg_max", "x, by, where=, skip_nulls=", trace_paired},
    {"covar", "x, y, ddof=, where=", trace_paired},
    {"corr", "x, y, where=", trace_paired},
    {0},
};
