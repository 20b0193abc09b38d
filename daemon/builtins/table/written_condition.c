#include "builtins/table/written_condition.h"

#include <inttypes.h>
#include <string.h>

#include "builtins/table/group_by_syntax.h"
#include "interp/expression.h"
#include "lang/visit.h"
#include "tensor/columns.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"

static const char *const side_names[] = {"left", "right"};

/* The symbol of a table that was given by name, or -1. */
static int symbol_of(const struct expr *table)
{
    return table->kind == EXPR_NAME ? table->symbol : -1;
}

static void bind_table(struct trace *t, int symbol, struct table table)
{
    if (symbol < 0)
        return;
    t->frame->variables[symbol] = (struct script_variable){0};
    variable_set(t, &t->frame->variables[symbol], object_table(table));
}

/* The names are bound in a copy of the frame, so a failure leaves the variables as they were. */
static struct tensor trace_on(struct graph *g, const struct written_condition *written,
                              struct table left, struct table right)
{
    struct trace *t = TRACE_OF(g);
    struct call_frame *outer = t->frame, inner = *outer;
    inner.variables = GRAPH_NEW(g, struct script_variable, inner.script->n_symbols);
    memcpy(inner.variables, outer->variables,
           (size_t)inner.script->n_symbols * sizeof *inner.variables);
    bool is_outermost = t->outermost == outer;
    t->frame = &inner;
    t->outermost = is_outermost ? &inner : t->outermost;
    for (int side = 0; side < 2; side++)
        bind_table(t, script_find_symbol(inner.script, side_names[side]), side ? right : left);
    for (int side = 0; side < 2; side++)
        if (symbol_of(written->tables[0]) != symbol_of(written->tables[1]))
            bind_table(t, symbol_of(written->tables[side]), side ? right : left);

    struct object result = trace_expression(t, written->expr);
    t->frame = outer;
    t->outermost = is_outermost ? outer : t->outermost;
    trace_point_at(t, written->expr->offset);
    if (result.kind == OBJECT_NULL)
        result = object_bool(false);
    return object_to_tensor(g, result, "join's condition");
}

#define ONLY_COLUMNS_PAIR "only the two tables' own columns are paired, so make it one first"

struct empty_pairs {
    const struct written_condition *written;
    struct table left, right;
    struct tensor result;
};

static struct table without_rows(struct graph *g, struct table table)
{
    struct tensor *columns = table_edit(g, &table);
    for (int i = 0; i < table.n_columns; i++)
        columns[i] = tensor_take_rows(g, tensor_unfiltered(columns[i]),
                                      node_iota(g, &(struct shape){1, {0}}));
    return table;
}

static void trace_on_empty(struct graph *g, void *context)
{
    struct empty_pairs *pairs = context;
    pairs->result =
        trace_on(g, pairs->written, without_rows(g, pairs->left), without_rows(g, pairs->right));
}

/* An array from outside may be as long as the pairs by chance, and would meet them by position. It
 * cannot also fit no pairs, so tracing on none finds it, wherever in the condition it is used. */
static void refuse_unpaired_arrays(struct graph *g, struct empty_pairs pairs)
{
    jmp_buf outer;
    memcpy(outer, g->escape, sizeof outer);
    enum status status = graph_try(g, trace_on_empty, &pairs);
    memcpy(g->escape, outer, sizeof outer);
    if (status == E_SHAPE) {
        error_clear(g->err);
        graph_fail(g, E_SHAPE,
                   "join's condition meets another array by position; " ONLY_COLUMNS_PAIR);
    }
    if (status != OK)
        graph_abort(g);
    if (tensor_rank(pairs.result) == 1 && tensor_size(pairs.result) > 0)
        graph_fail(g, E_SHAPE,
                   "join's condition has %" PRId64 " rows of its own; " ONLY_COLUMNS_PAIR,
                   tensor_size(pairs.result));
}

static struct tensor test_pairs(struct graph *g, const struct join_condition *condition,
                                struct table left, struct table right)
{
    const struct written_condition *written =
        CONTAINER_OF(condition, const struct written_condition, condition);
    struct tensor result = trace_on(g, written, left, right);
    if (!g->dry)
        refuse_unpaired_arrays(g, (struct empty_pairs){written, left, right});
    return result;
}

struct name_search {
    struct syntax_visitor visitor;
    int symbol;
};

static enum visit_action stop_at_name(struct syntax_visitor *visitor, const struct expr *expr)
{
    int symbol = CONTAINER_OF(visitor, struct name_search, visitor)->symbol;
    return expr->kind == EXPR_NAME && expr->symbol == symbol ? VISIT_STOP : VISIT_PARTS;
}

struct written_condition written_condition_of(struct trace *t, const struct expr *expr,
                                              const struct expr *left, const struct expr *right)
{
    struct name_search search = {{.expression = stop_at_name}, symbol_of(left)};
    trace_point_at(t, expr->offset);
    if (search.symbol >= 0 && search.symbol == symbol_of(right) &&
        visit_expression(&search.visitor, expr))
        graph_fail(&t->graph, E_INVALID,
                   "'%s' is both of the join's tables, so its condition must say left or right",
                   trace_symbol_name(t, search.symbol));
    if (expression_has_grouped(t, expr))
        graph_fail(&t->graph, E_INVALID,
                   "join's condition is about one pair of rows; name an aggregate first with let");
    return (struct written_condition){{test_pairs}, expr, {left, right}};
}
