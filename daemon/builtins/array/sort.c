/* The arguments of sort, argsort and unique, which take arrays and tables. */
#include "builtins/families.h"
#include "builtins/table/key_flags.h"
#include "relational/distinct.h"
#include "relational/order.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/literal.h"
#include "tensor/move.h"

enum {
    ARG_X,
    ARG_AXIS,
    ARG_DESCENDING,
    ARG_BY,
};

enum sort_result {
    GIVES_VALUES,
    GIVES_INDICES,
};

static struct object sort_table(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    if (args[ARG_AXIS].kind != OBJECT_ABSENT)
        graph_fail(g, E_INVALID, "a table is sorted by its columns, as in %s(t, by=[\"a\", \"b\"])",
                   call->builtin->name);
    struct table table = table_settle(g, args[ARG_X].table), keys = table;
    if (object_is_given(args[ARG_BY]))
        keys = table_select(g, table, object_to_items(g, &args[ARG_BY]));
    if (keys.n_columns == 0)
        graph_fail(g, E_INVALID, "by must name a column");
    struct node *order =
        order_rows(g, keys, key_flags(g, args[ARG_DESCENDING], keys.n_columns, "descending"));
    if (call->builtin->variant == GIVES_INDICES)
        return object_tensor(tensor_of(order));
    return object_table(table_take_rows(g, table, order));
}

static struct tensor swap_with_last(struct graph *g, struct tensor x, int axis)
{
    int last = tensor_rank(x) - 1, order[MAX_RANK];
    for (int i = 0; i <= last; i++)
        order[i] = i == axis ? last : i == last ? axis : i;
    return axis == last ? x : TENSOR_MOVE(g, x, node_permute, order);
}

/* The one stable sort is a right answer for each of NumPy's. */
static void check_algorithm(struct graph *g, const struct builtin_call *call)
{
    static const char *const kinds[] = {"stable", "quicksort", "mergesort", "heapsort", NULL};
    object_to_choice(g, call_argument(call, "kind"), kinds, "kind");
    object_to_bool(g, call_argument(call, "stable"), true, "stable");
}

static struct object trace_sort(struct graph *g, const struct builtin_call *call)
{
    const struct object *args = call->args;
    check_algorithm(g, call);
    if (args[ARG_X].kind == OBJECT_TABLE)
        return sort_table(g, call);
    if (object_is_given(args[ARG_BY]))
        graph_fail(g, E_TYPE, "by names the columns of a table, not of %s",
                   object_describe(g, args[ARG_X]));
    struct tensor x = object_to_array(g, args[ARG_X], "what is sorted");
    if (args[ARG_AXIS].kind == OBJECT_NULL || tensor_rank(x) == 0)
        x = tensor_flatten(g, x);
    int axis = tensor_rank(x) - 1;
    if (object_is_given(args[ARG_AXIS]))
        axis = object_to_axis(g, args[ARG_AXIS], tensor_rank(x), "the axis to sort along");
    bool descending = object_to_bool(g, args[ARG_DESCENDING], false, "descending");
    x = swap_with_last(g, x, axis);
    x = call->builtin->variant == GIVES_INDICES ? tensor_of(order_argsort(g, &x, &descending, 1))
                                                : order_sort(g, x, descending);
    return object_tensor(swap_with_last(g, x, axis));
}

static struct object find_distinct(struct graph *g, struct object given, struct object axis,
                                   struct distinct_runs *runs)
{
    if (given.kind == OBJECT_TABLE) {
        if (object_is_given(axis))
            graph_fail(g, E_INVALID, "unique takes a table's rows, and no axis");
        return object_table(distinct_table_rows(g, given.table, runs));
    }
    struct tensor x = object_to_array(g, given, "unique's x");
    if (!object_is_given(axis))
        return object_tensor(distinct_elements(g, x, runs));
    if (object_to_axis(g, axis, tensor_rank(x), "unique's axis") != 0)
        graph_fail(g, E_UNSUPPORTED, "unique works along axis 0 only; transpose its argument");
    return object_tensor(distinct_slices(g, x, runs));
}

static bool is_asked(struct graph *g, const struct builtin_call *call, const char *flag)
{
    return object_to_bool(g, call_argument(call, flag), false, flag);
}

static struct object trace_unique(struct graph *g, const struct builtin_call *call)
{
    struct distinct_runs runs;
    struct object values = find_distinct(g, call->args[0], call_argument(call, "axis"), &runs);
    VECTOR(struct object) results = {0};
    VECTOR_PUSH(g, results, values);
    if (is_asked(g, call, "return_index"))
        VECTOR_PUSH(g, results, object_tensor(distinct_first_rows(g, &runs)));
    if (is_asked(g, call, "return_inverse"))
        VECTOR_PUSH(g, results, object_tensor(distinct_inverse(g, &runs)));
    if (is_asked(g, call, "return_counts"))
        VECTOR_PUSH(g, results, object_tensor(distinct_counts(g, &runs)));
    return results.count == 1 ? values : object_list(OBJECT_RESULTS, results.items, results.count);
}

const struct builtin sort_builtins[] = {
    {"sort", "x, axis=, descending=, by=, kind=, stable=", trace_sort, GIVES_VALUES},
    {"argsort", "x, axis=, descending=, by=, kind=, stable=", trace_sort, GIVES_INDICES},
    {"unique", "x, return_index=, return_inverse=, return_counts=, axis=", trace_unique},
    {0},
};
