/* Tracing in a dry run (ir/dry_run.h). Doubt goes by the request's outermost statements: each
 * starts with none, takes on that of the variables that it reads, and leaves its own on all that it
 * could assign. Only a dry run calls these. */
#pragma once

#include "interp/call.h"

/* Traces the current frame's script, past any statement that fails in doubt. */
void dry_trace_script(struct trace *t);
/* Before a symbol of the current frame is read as a variable. */
void dry_trace_use(struct trace *t, int symbol);
/* After a call, whose result may tell the sizes of its arguments. */
void dry_trace_result(struct trace *t, struct call_arguments arguments, struct object result);
/* Has plans call the object's arrays by `name`, unless they have one. `function` is the one
 * whose variable that is, or NULL. */
void dry_trace_name(struct trace *t, const char *name, const char *function, struct object object);
