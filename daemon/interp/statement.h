/* Tracing the statements of the current frame's script. */
#pragma once

#include "interp/trace.h"

void trace_statements(struct trace *t, const struct statement *statements, int count);
/* Sets a variable of the current frame, as `let` does. */
void trace_let(struct trace *t, int symbol, struct object object);
/* Adds the object, or each of several results, to what the client gets. */
void trace_add_result(struct trace *t, struct object object);
