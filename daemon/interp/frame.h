/* The variables of a request's script, or of one call of a function. */
#pragma once

#include "lang/ast.h"
#include "tensor/object.h"

struct trace;

struct script_variable {
    bool set;
    struct object object;
    struct scope *owner; /* of the object's memory */
    /* The scope in which it was first set, or NULL if it hides a stored name. If that scope is a
     * loop's iteration, and the variable is sure to be set again before it is read, its value is
     * dropped rather than computed. */
    struct scope *declared_in;
    bool is_argument; /* bound by the request: assigning to it stores a name */
    /* The capacity of its table's arrays, or 0. They are its alone if no table has been given to a
     * variable since they were made, when the trace had counted `n_tables_bound`. */
    int column_room;
    uint64_t n_tables_bound;
};

struct call_frame {
    struct script *script;
    const char *function; /* NULL at the top level */
    bool in_prelude;      /* it then sees no stored names, and errors point at its caller */
    /* The model that it is part of, or NULL. A model sees no stored names either. All but its last
     * function count as a prelude of its own. */
    const struct model *model;
    struct script_variable *variables; /* by symbol */
};

static inline bool frame_sees_names(const struct call_frame *frame)
{
    return !frame || (!frame->in_prelude && !frame->model);
}

struct call_frame *call_frame_new(struct trace *t, struct script *script);
/* The identifier that a symbol of the current frame's script stands for. */
const char *trace_symbol_name(const struct trace *t, int symbol);
/* Makes errors point at this byte of the current frame's script. */
void trace_point_at(struct trace *t, int offset);

/* The object belongs to the current scope. */
void variable_set(struct trace *t, struct script_variable *variable, struct object object);
