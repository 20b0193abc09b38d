/* Objects never change, but for one case that nothing can observe: a table whose arrays only one
 * variable sees has its columns set in place. So changing each column in turn takes linear time. */
#include "interp/assignment.h"

#include "interp/dry_trace.h"
#include "interp/expression.h"
#include "interp/globals.h"
#include "ir/host_array.h"
#include "tensor/columns.h"
#include "tensor/gradient/variable.h"
#include "tensor/index/index.h"
#include "tensor/literal.h"

void trace_let(struct trace *t, int symbol, struct object object)
{
    struct script_variable *variable = &t->frame->variables[symbol];
    if (!variable->set) {
        const struct global *hidden = globals_find(t, trace_symbol_name(t, symbol));
        variable->declared_in =
            hidden && (hidden->value || hidden->variable.set) ? NULL : t->graph.scope;
    }
    /* So that what a model works out from its inputs' shapes is a kernel's argument. */
    if (t->frame->model && object.kind == OBJECT_TENSOR && !t->graph.differentiates)
        object.tensor.planes[0] = node_simplify(&t->graph, object.tensor.planes[0]);
    variable_set(t, variable,
                 t->frame->in_prelude ? object : object_as_variable(&t->graph, object));
    if (t->graph.dry && !t->frame->in_prelude)
        dry_trace_name(t, trace_symbol_name(t, symbol), t->frame->function, variable->object);
}

static void assign(struct trace *t, int symbol, struct object object)
{
    struct script_variable *variable = &t->frame->variables[symbol];
    const char *name = trace_symbol_name(t, symbol);
    if (variable->set && !variable->is_argument) {
        trace_let(t, symbol, object);
        return;
    }
    if (t->frame->function)
        graph_fail(
            &t->graph, E_INVALID,
            "a function cannot change the name '%s'; use 'let %s = ...' and make that its result",
            name, name);
    variable->set = false;
    global_assign(t, globals_find(t, name), object_spell_type(&t->graph, object));
}

/* `let b = a` hands over a's table if nothing reads `a` again. Gives whether it was such a case. */
static bool try_hand_over(struct trace *t, const struct statement *statement)
{
    const struct expr *value = statement->value;
    if (statement->kind != STATEMENT_LET || statement->n_targets > 1 || value->kind != EXPR_NAME ||
        t->frame->script->symbols[value->symbol].last_read != value)
        return false;
    struct script_variable from = t->frame->variables[value->symbol];
    if (!from.set || from.object.kind != OBJECT_TABLE || from.is_argument)
        return false;
    if (t->graph.dry)
        dry_trace_use(t, value->symbol);
    trace_let(t, statement->targets[0], (struct object){OBJECT_NULL});
    struct script_variable *to = &t->frame->variables[statement->targets[0]];
    from.declared_in = to->declared_in;
    *to = from;
    return true;
}

void trace_assignment(struct trace *t, const struct statement *statement)
{
    if (try_hand_over(t, statement))
        return;
    struct object object = trace_operand(t, statement->value);
    struct list parts = {1, &object};
    t->n_tables_bound += object_holds_table(&t->graph, object);
    trace_point_at(t, statement->offset);
    if (statement->n_targets > 1) {
        if (object.kind == OBJECT_RESULTS || object.kind == OBJECT_LIST)
            parts = object.list;
        if (parts.count != statement->n_targets)
            graph_fail(&t->graph, E_INVALID, "%d names need %d results, but there %s %d",
                       statement->n_targets, statement->n_targets, parts.count == 1 ? "is" : "are",
                       parts.count);
    }
    for (int i = 0; i < statement->n_targets; i++)
        (statement->kind == STATEMENT_LET ? trace_let : assign)(t, statement->targets[i],
                                                                parts.items[i]);
}

/* One field or index on the way from a name to the place that an update changes. */
struct accessor {
    const struct expr *expr;
    struct object from;
    struct list indices;
};

static struct object read_accessor(struct trace *t, const struct accessor *accessor)
{
    if (accessor->expr->kind == EXPR_FIELD)
        return object_field(&t->graph, accessor->from, accessor->expr->text);
    return object_index(&t->graph, accessor->from, accessor->indices);
}

static struct object write_accessor(struct trace *t, const struct accessor *accessor,
                                    struct object value)
{
    trace_point_at(t, accessor->expr->offset);
    if (accessor->expr->kind == EXPR_FIELD)
        return object_with_field(&t->graph, accessor->from, accessor->expr->text, value);
    return object_with_index(&t->graph, accessor->from, accessor->indices, value);
}

/* The name of the table's column that it picks, or NULL if it picks anything else. */
static const char *accessed_column(const struct accessor *accessor)
{
    if (accessor->from.kind != OBJECT_TABLE)
        return NULL;
    if (accessor->expr->kind == EXPR_FIELD)
        return accessor->expr->text;
    const struct list *indices = &accessor->indices;
    bool by_name = indices->count == 1 && indices->items[0].kind == OBJECT_STRING;
    return by_name ? indices->items[0].string : NULL;
}

/* The variable that holds the symbol's value, which is set. */
static struct script_variable *variable_of(struct trace *t, int symbol)
{
    struct script_variable *variable = &t->frame->variables[symbol];
    return variable->set ? variable : &globals_find(t, trace_symbol_name(t, symbol))->variable;
}

static void update_column(struct trace *t, int symbol, const char *name, struct object value)
{
    struct graph *g = &t->graph;
    struct script_variable *variable = variable_of(t, symbol);
    if (variable->column_room == 0 || variable->n_tables_bound != t->n_tables_bound ||
        variable->owner != g->scope) {
        assign(t, symbol, variable->object);
        variable = variable_of(t, symbol);
        variable->n_tables_bound = t->n_tables_bound;
    }
    struct table *table = &variable->object.table;
    bool changed_all = table_set_column(g, table, &variable->column_room, name,
                                        object_to_tensor(g, value, "a column"));
    struct tensor *columns = (struct tensor *)table->columns;
    int first = changed_all ? 0 : table_find_column(*table, name);
    int end = changed_all ? table->n_columns : first + 1;
    for (int i = first; i < end && !t->frame->in_prelude; i++)
        columns[i] = tensor_as_variable(g, columns[i]);
    if (g->dry && !t->frame->in_prelude)
        dry_trace_name(
            t, trace_symbol_name(t, symbol), t->frame->function,
            object_table((struct table){end - first, table->names + first, columns + first}));
}

/* `t.col[i] = v` is `t = with_field(t, "col", with_index(t.col, i, v))`. */
void trace_update(struct trace *t, const struct statement *statement)
{
    struct object value = trace_expression(t, statement->value);
    int n_accessors = 0;
    for (const struct expr *expr = statement->place; expr->base; expr = expr->base)
        n_accessors++;
    struct accessor *accessors = GRAPH_NEW(&t->graph, struct accessor, n_accessors);
    const struct expr *expr = statement->place;
    for (int i = n_accessors - 1; i >= 0; i--, expr = expr->base)
        accessors[i].expr = expr;
    for (int i = 0; i < n_accessors; i++) {
        accessors[i].from =
            i == 0 ? trace_expression(t, expr) : read_accessor(t, &accessors[i - 1]);
        accessors[i].indices = trace_items(t, accessors[i].expr);
    }
    for (int i = n_accessors - 1; i > 0; i--)
        value = write_accessor(t, &accessors[i], value);
    const char *column = accessed_column(&accessors[0]);
    trace_point_at(t, accessors[0].expr->offset);
    if (column)
        update_column(t, statement->targets[0], column, value);
    else
        assign(t, statement->targets[0], write_accessor(t, &accessors[0], value));
}
