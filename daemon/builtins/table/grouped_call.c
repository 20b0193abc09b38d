#include "builtins/table/grouped_call.h"

#include "builtins/array/aggregate_arguments.h"
#include "builtins/array/quantile.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/promote.h"

static void read_quantile(struct graph *g, const struct grouped_function *function,
                          struct grouped_call *call)
{
    struct group_aggregate *aggregate = &call->aggregate;
    aggregate->fraction = function->takes_second ? quantile_fractions(g, call->matched.args[1])
                                                 : node_real(g, TYPE_F64, 0.5);
    if (aggregate->fraction->shape.rank > 0)
        graph_fail(g, E_SHAPE, "quantile of each group takes one q, not the shape %s",
                   shape_text(&aggregate->fraction->shape).text);
    aggregate->method = quantile_method(g, &call->matched);
}

/* The key that a pick goes by, which is null in the rows that it passes over. */
static struct tensor read_pick_key(struct graph *g, struct tensor key,
                                   const struct grouped_function *function,
                                   const struct grouped_call *call)
{
    struct tensor chosen = call->aggregate.values;
    if (!object_to_bool(g, call_argument(&call->matched, "skip_nulls"), true, "skip_nulls")) {
        chosen = object_to_tensor(g, call->matched.args[0], call->aggregate.what);
        chosen = aggregate_where(g, &call->matched, tensor_with_valid(chosen, NULL));
        chosen = group_fit_values(g, key, chosen, function->name);
    }
    if (!function->takes_second)
        return chosen;
    struct tensor by = call->aggregate.second;
    return tensor_with_valid(by, node_both(g, by.valid, chosen.valid));
}

struct grouped_call grouped_call_of(struct graph *g, struct tensor key,
                                    const struct grouped_function *function,
                                    const struct builtin_call *matched)
{
    const char *name = function->name, *what = graph_printf(g, "%s's argument", name);
    struct grouped_call call = {*matched,
                                {function->function, .aggregate = function->aggregate,
                                 .pick = function->pick, .what = what}};
    if (object_to_bool(g, call_argument(matched, "keepdims"), false, "keepdims"))
        graph_fail(g, E_INVALID, "%s of each group has no axis to keep", name);
    call.aggregate.values = group_fit_values(g, key, aggregate_input(g, matched, what), name);
    call.aggregate.ddof = aggregate_ddof(g, matched);
    if (function->function == GROUP_QUANTILE)
        read_quantile(g, function, &call);
    else if (function->takes_second)
        call.aggregate.second =
            group_fit_values(g, key, object_to_tensor(g, matched->args[1], what), name);
    if (function->function == GROUP_PICK)
        call.aggregate.second = read_pick_key(g, key, function, &call);
    return call;
}

struct grouped_call grouped_call_read(struct trace *t, struct tensor key,
                                      const struct grouped_function *function,
                                      struct call_arguments arguments)
{
    struct graph *g = &t->graph;
    const char *name = function->name;
    if (function->aggregate == AGGREGATE_ARGMIN || function->aggregate == AGGREGATE_ARGMAX)
        graph_fail(g, E_UNSUPPORTED,
                   "%s cannot be taken of each group; %s(x, by) gives x at that row", name,
                   function->aggregate == AGGREGATE_ARGMIN ? "arg_min" : "arg_max");
    if (function->aggregate == AGGREGATE_COUNT && arguments.count == 0)
        return (struct grouped_call){.aggregate = {GROUP_COUNT_ROWS}};
    struct builtin_call matched = {0};
    arguments_match(g, name, &library_find(t->library, name)->signature, arguments, &matched);
    return grouped_call_of(g, key, function, &matched);
}

struct object grouped_call_finish(struct graph *g, const struct grouped_call *call,
                                  struct tensor result)
{
    if (call->aggregate.function == GROUP_REDUCE)
        result = aggregate_output(g, &call->matched, call->aggregate.aggregate, result);
    return object_tensor(result);
}
