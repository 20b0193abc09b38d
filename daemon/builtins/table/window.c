/* window's arguments: its table, its keys, and the expressions that become columns. */
#include <inttypes.h>
#include <string.h>

#include "builtins/families.h"
#include "builtins/table/key_flags.h"
#include "builtins/table/window_call.h"
#include "interp/call.h"
#include "interp/expression.h"
#include "relational/rows.h"
#include "tensor/columns.h"
#include "tensor/convert.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

enum {
    ARG_TABLE,
    ARG_PARTITION,
    ARG_ORDER,
    ARG_DESCENDING,
    ARG_ROWS,
    ARG_RANGE,
    N_ARGS
};

enum {
    MAX_KEYS = 256 /* every key deepens the expression that compares two rows */
};

static const char *const option_names[N_ARGS] = {NULL,         "partition", "order",
                                                 "descending", "rows",      "range"};

struct window_tracer {
    struct interceptor interceptor;
    struct window_context *context;
    const struct scope *scope; /* in which window is called */
};

/* Whether it has a value for each row, rather than being a list of names that became an array. */
static bool is_column(struct graph *g, struct object object, int64_t n_rows)
{
    return object.kind == OBJECT_TENSOR && tensor_rank(object.tensor) > 0 &&
           (object.tensor.dtype.id != TYPE_STR ||
            tensor_shape(tensor_settle(g, object.tensor))->dims[0] == n_rows);
}

static struct tensor read_key(struct graph *g, struct table table, struct object given,
                              const char *what)
{
    int64_t n_rows = tensor_shape(table.columns[0])->dims[0];
    if (given.kind != OBJECT_TENSOR && given.kind != OBJECT_STRING)
        graph_fail(g, E_TYPE, "%s is a column, its name, or a list of those, not %s", what,
                   object_describe(g, given));
    bool is_name = given.kind == OBJECT_STRING ||
                   (given.tensor.dtype.id == TYPE_STR && !is_column(g, given, n_rows));
    struct tensor key =
        is_name
            ? table.columns[table_require_column(g, table, object_to_string(g, given, NULL, what))]
            : tensor_settle(g, given.tensor);
    if (tensor_rank(key) != 1 || tensor_size(key) != n_rows)
        graph_fail(g, E_SHAPE, "%s must have one value for each of the %" PRId64 " rows, not be %s",
                   what, n_rows, object_describe(g, object_tensor(key)));
    return TENSOR_MOVE(g, key, node_pin, tensor_device(table.columns[0]));
}

static const struct tensor *read_keys(struct graph *g, struct table table,
                                      const struct object *given, int *count, const char *what)
{
    struct list items = {0};
    bool is_one = is_column(g, *given, tensor_shape(table.columns[0])->dims[0]) ||
                  (given->kind == OBJECT_TENSOR && tensor_size(given->tensor) > MAX_KEYS);
    if (object_is_given(*given))
        items = is_one ? object_items(given) : object_to_items(g, given);
    if (items.count > MAX_KEYS)
        graph_fail(g, E_LIMIT, "%s takes at most %d keys", what, MAX_KEYS);
    struct tensor *keys = GRAPH_NEW(g, struct tensor, items.count);
    for (int i = 0; i < items.count; i++)
        keys[i] = read_key(g, table, items.items[i], what);
    *count = items.count;
    return keys;
}

/* Settles `*table`. */
static struct window_context open_window(struct graph *g, const struct object *args,
                                         struct table *table)
{
    if (args[ARG_TABLE].kind != OBJECT_TABLE)
        graph_fail(g, E_TYPE, "window takes a table, not %s", object_describe(g, args[ARG_TABLE]));
    *table = table_indexed(g, table_settle(g, args[ARG_TABLE].table));
    struct window_keys keys = {0};
    keys.partition =
        read_keys(g, *table, &args[ARG_PARTITION], &keys.n_partition, "window's partition");
    keys.order = read_keys(g, *table, &args[ARG_ORDER], &keys.n_order, "window's order");
    keys.descending = key_flags(g, args[ARG_DESCENDING], keys.n_order, "descending");
    if (keys.n_order == 0 && args[ARG_DESCENDING].kind == OBJECT_BOOL &&
        args[ARG_DESCENDING].integer)
        graph_fail(g, E_INVALID, "window's descending= needs order=");
    struct tensor model = table->columns[0];
    struct tensor rows =
        tensor_of(rows_numbered(g, tensor_shape(model)->dims[0], tensor_device(model)));
    return (struct window_context){
        window_open(g, keys, rows), rows,
        window_read_frame(g, &keys, args[ARG_ROWS], args[ARG_RANGE], (struct window_frame){0})};
}

/* The nodes of a loop's iteration end with it, so a window keeps none that are made in one. */
static bool intercept(struct trace *t, const char *name, struct call_arguments *arguments,
                      struct object *result)
{
    const struct window_tracer *tracer =
        CONTAINER_OF(t->interceptor, struct window_tracer, interceptor);
    struct window_context passing = *tracer->context;
    return window_call_trace(t, t->graph.scope == tracer->scope ? tracer->context : &passing, name,
                             *arguments, result);
}

/* Which of the options an argument is, or N_ARGS if it is a column. */
static int find_option(struct trace *t, const struct expr *call, int item)
{
    const char *name = call->items[item].name;
    trace_point_at(t, call->items[item].offset);
    if ((item == 0) == (name != NULL))
        graph_fail(&t->graph, E_INVALID,
                   "window takes a table and then only named arguments, as in "
                   "window(t, order=\"day\", n=rank())");
    int option = item > 0;
    while (name && option < N_ARGS && strcmp(name, option_names[option]) != 0)
        option++;
    return option;
}

static struct object trace_syntax(struct graph *g, const struct expr *call)
{
    struct trace *t = TRACE_OF(g);
    struct object args[N_ARGS] = {0};
    VECTOR(const struct expr_item *) columns = {0};
    for (int i = 0; i < call->n_items; i++) {
        int option = find_option(t, call, i);
        if (option == N_ARGS)
            VECTOR_PUSH(g, columns, &call->items[i]);
        else
            args[option] = object_sole(trace_expression(t, call->items[i].value));
    }
    trace_point_at(t, call->offset);
    if (columns.count == 0)
        graph_fail(g, E_INVALID, "window needs a column to add, as in window(t, n=row_number())");
    struct table table;
    struct window_context context = open_window(g, args, &table);
    const struct window_tracer tracer = {{.before_call = intercept}, &context, g->scope};
    t->interceptor = &tracer.interceptor;
    for (int i = 0, room = 0; i < columns.count; i++) {
        const struct expr_item *item = columns.items[i];
        struct object value = trace_expression(t, item->value);
        trace_point_at(t, item->offset);
        table_set_column(g, &table, &room, item->name, object_to_array(g, value, item->name));
    }
    t->interceptor = NULL;
    return object_table(table);
}

static struct object trace_values(struct graph *g, const struct builtin_call *call)
{
    graph_fail(g, E_INVALID, "%s takes expressions, so it must be called in a pipeline's text",
               call->builtin->name);
}

const struct builtin window_builtins[] = {
    {"window", "t, partition=, order=, descending=, rows=, range=, **", trace_values,
     .trace_syntax = trace_syntax},
    {0},
};
