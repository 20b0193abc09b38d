#include "interp/frame.h"

#include "interp/trace.h"
#include "tensor/column_index.h"

struct call_frame *call_frame_new(struct trace *t, struct script *script)
{
    struct call_frame *frame = GRAPH_NEW(&t->graph, struct call_frame, 1);
    frame->script = script;
    frame->variables = GRAPH_NEW(&t->graph, struct script_variable, script->n_symbols);
    return frame;
}

const char *trace_symbol_name(const struct trace *t, int symbol)
{
    return t->frame->script->symbols[symbol].name;
}

void trace_point_at(struct trace *t, int offset)
{
    if (!t->frame->in_prelude)
        t->graph.site = (struct site){t->frame->script, t->frame->function, offset};
}

void variable_set(struct trace *t, struct script_variable *variable, struct object object)
{
    if (object.kind == OBJECT_TABLE)
        object.table = table_indexed(&t->graph, object.table);
    variable->set = true;
    variable->column_room = 0;
    variable->object = object;
    variable->owner = t->graph.scope;
    variable->is_argument = false;
}
