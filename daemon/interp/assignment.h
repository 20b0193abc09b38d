/* Statements that set temporaries and names. */
#pragma once

#include "interp/trace.h"

/* Sets a variable of the current frame, as `let` does. */
void trace_let(struct trace *t, int symbol, struct object object);
/* `let a, b = ...` or `a, b = ...` */
void trace_assignment(struct trace *t, const struct statement *statement);
/* `x[i] = ...` or `t.column = ...` */
void trace_update(struct trace *t, const struct statement *statement);
