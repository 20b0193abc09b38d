#include "interp/dry_loop.h"

#include "interp/globals.h"
#include "ir/dry_run.h"
#include "lang/visit.h"

static bool is_readable(const struct value *value)
{
    return value && value_is_data(value) &&
           (!value->unloaded || value->unloaded->damage.status == OK);
}

/* Absent for a stored name that the script does not assign. */
static struct object object_of_symbol(struct trace *t, int symbol)
{
    const struct script_variable *variable = &t->frame->variables[symbol];
    if (variable->set)
        return variable->object;
    struct global *global = globals_find(t, trace_symbol_name(t, symbol));
    if (t->frame->function || !t->frame->script->symbols[symbol].assigned || !global ||
        !(global->variable.set || is_readable(global->value)))
        return (struct object){OBJECT_ABSENT};
    return global_read(t, global);
}

const struct object *dry_loop_begin(struct trace *t)
{
    struct object *objects = GRAPH_NEW(&t->graph, struct object, t->frame->script->n_symbols);
    for (int i = 0; i < t->frame->script->n_symbols; i++, graph_spend(&t->graph, 1))
        objects[i] = object_of_symbol(t, i);
    return objects;
}

static void compare_tensors(struct graph *g, struct tensor before, struct tensor after)
{
    if (!dtype_equal(before.dtype, after.dtype) || tensor_rank(before) != tensor_rank(after))
        graph_doubt(g, DOUBT_VALUES);
    else if (!shape_equal(tensor_shape(before), tensor_shape(after)))
        graph_doubt(g, DOUBT_SIZES);
}

/* What lives on the host may depend on the index, even if this iteration left it as it was. */
static void compare_objects(struct graph *g, struct object before, struct object after)
{
    bool is_on_device = after.kind == OBJECT_TENSOR || after.kind == OBJECT_TABLE;
    if (after.kind == OBJECT_ABSENT || (is_on_device && before.kind == OBJECT_ABSENT))
        return;
    if (!is_on_device || before.kind != after.kind ||
        (after.kind == OBJECT_TABLE && before.table.n_columns != after.table.n_columns))
        graph_doubt(g, DOUBT_VALUES);
    else if (after.kind == OBJECT_TENSOR)
        compare_tensors(g, before.tensor, after.tensor);
    else
        for (int i = 0; i < after.table.n_columns; i++, graph_spend(g, 1))
            compare_tensors(g, before.table.columns[i], after.table.columns[i]);
}

struct target_comparer {
    struct syntax_visitor visitor;
    struct trace *t;
    const struct object *before;
};

static enum visit_action compare_targets(struct syntax_visitor *visitor,
                                         const struct statement *statement)
{
    const struct target_comparer *self = CONTAINER_OF(visitor, struct target_comparer, visitor);
    struct trace *t = self->t;
    graph_spend(&t->graph, 1);
    for (int i = 0; i < statement->n_targets; i++) {
        int symbol = statement->targets[i];
        bool is_older =
            statement->kind != STATEMENT_FOR && self->before[symbol].kind != OBJECT_ABSENT;
        if (!t->frame->variables[symbol].set || is_older ||
            t->frame->script->symbols[symbol].escapes)
            compare_objects(&t->graph, self->before[symbol], object_of_symbol(t, symbol));
    }
    return VISIT_PARTS;
}

void dry_loop_end(struct trace *t, const struct statement *loop, const struct object *before)
{
    if (loop->conditional) /* later iterations may take other branches */
        graph_doubt(&t->graph, DOUBT_VALUES);
    else
        visit_block(&(struct target_comparer){{compare_targets}, t, before}.visitor,
                    (struct statement_block){1, loop});
}
