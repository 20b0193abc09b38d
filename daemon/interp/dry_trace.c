#include "interp/dry_trace.h"

#include "interp/globals.h"
#include "interp/statement.h"
#include "ir/caption.h"
#include "ir/dry_run.h"
#include "lang/visit.h"

struct doubt_marker {
    struct syntax_visitor visitor;
    struct trace *t;
};

static enum visit_action mark_targets(struct syntax_visitor *visitor,
                                      const struct statement *statement)
{
    struct trace *t = CONTAINER_OF(visitor, struct doubt_marker, visitor)->t;
    uint8_t doubt = (uint8_t)t->graph.dry->doubt;
    graph_spend(&t->graph, 1);
    for (int i = 0; i < statement->n_targets; i++)
        t->doubts[statement->targets[i]] = MAX(t->doubts[statement->targets[i]], doubt);
    return VISIT_PARTS;
}

static void trace_one(struct graph *g, void *statement)
{
    trace_block(TRACE_OF(g), *(struct statement_block *)statement);
}

void dry_trace_script(struct trace *t)
{
    struct graph *g = &t->graph;
    struct call_frame *frame = t->outermost = t->frame;
    struct statement_block body = frame->script->body;
    enum dry_doubt highest = DOUBT_NONE;
    t->doubts = GRAPH_NEW(g, uint8_t, frame->script->n_symbols);
    for (int i = 0; i < body.n_statements; i++) {
        struct statement_block one = {1, &body.statements[i]};
        g->dry->doubt = DOUBT_NONE;
        if (!dry_run_try(g, trace_one, &one)) {
            t->frame = t->outermost = frame;
            t->interceptor = NULL;
            t->depth = t->n_open_blocks = 0;
            t->unrolled_iterations = 0;
        }
        if (g->dry->doubt != DOUBT_NONE)
            visit_block(&(struct doubt_marker){{mark_targets}, t}.visitor, one);
        highest = MAX(highest, g->dry->doubt);
    }
    g->dry->doubt = highest;
}

void dry_trace_use(struct trace *t, int symbol)
{
    if (t->frame->in_prelude || (t->frame != t->outermost && t->frame->variables[symbol].set))
        return;
    const char *name = trace_symbol_name(t, symbol);
    int outer = t->outermost ? script_find_symbol(t->outermost->script, name) : -1;
    if (outer >= 0)
        graph_doubt(&t->graph, t->doubts[outer]);
    const struct global *global = globals_find(t, name);
    const struct value *value = global ? global->value : NULL;
    if (value && value->unloaded && value->number.known && value->array.dtype.id == TYPE_STR)
        graph_doubt(&t->graph, DOUBT_VALUES); /* its text is still in the file */
}

static bool holds_arrays(struct object object)
{
    return object.kind == OBJECT_TENSOR || object.kind == OBJECT_TABLE;
}

void dry_trace_result(struct trace *t, struct call_arguments arguments, struct object result)
{
    if (holds_arrays(result) || result.kind == OBJECT_TYPE || t->graph.dry->doubt != DOUBT_SIZES)
        return;
    for (int i = 0; i < arguments.count; i++)
        if (holds_arrays(arguments.objects[i]))
            graph_doubt(&t->graph, DOUBT_VALUES);
}

struct array_name {
    const char *variable, *column, *function;
};

/* A reshape is in memory as what it is made from, so that gets the name too. */
static void name_node(struct graph *g, const struct node *node, struct dtype dtype,
                      const char *before, struct array_name name)
{
    for (; node; node = node_is_reshape(node) ? node->inputs[0] : NULL) {
        struct node_caption *caption = node_caption_add(g, node);
        if (caption->name)
            return;
        caption->name = graph_printf(g, "%s%s%s%s", before, name.variable, *name.column ? "." : "",
                                     name.column);
        if (name.function)
            caption->name = graph_printf(g, "%s in %s", caption->name, name.function);
        caption->type_name = graph_printf(g, "%s", dtype_name(dtype).text);
    }
}

static void name_tensor(struct graph *g, struct tensor tensor, struct array_name name)
{
    graph_spend(g, 1);
    for (int plane = 0; plane < MAX_PLANES; plane++)
        name_node(g, tensor.planes[plane], tensor.dtype, "", name);
    name_node(g, tensor.valid, dtype_of(TYPE_BOOL), "nulls of ", name);
    name.column = "";
    name_node(g, tensor.keep, dtype_of(TYPE_BOOL), "filter of ", name);
}

void dry_trace_name(struct trace *t, const char *name, const char *function, struct object object)
{
    struct graph *g = &t->graph;
    struct scope *current = g->scope;
    g->scope = &g->root;
    if (object.kind == OBJECT_TENSOR)
        name_tensor(g, object.tensor, (struct array_name){name, "", function});
    for (int i = 0; object.kind == OBJECT_TABLE && i < object.table.n_columns; i++)
        name_tensor(g, object.table.columns[i],
                    (struct array_name){name, object.table.names[i], function});
    g->scope = current;
}
