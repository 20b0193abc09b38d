/* Tracing the expressions of the current frame's script. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"

/* Whether a temporary, a bound value or a stored name is spelled as the symbol is. Fails if the
 * name was lost. */
bool trace_has_name(struct trace *t, int symbol);
struct object trace_expression(struct trace *t, const struct expr *expr);
/* The same, but a free number is not pinned: for a value that goes only to a variable or a call. */
struct object trace_operand(struct trace *t, const struct expr *expr);
/* The items of a list, index or call, in order. One that is left out is absent. */
struct list trace_items(struct trace *t, const struct expr *expr);
/* The keyword of each of a call's arguments, or NULL for a positional one. Traces nothing. */
const char *const *trace_item_names(struct trace *t, const struct expr *call);
/* Both of those. */
struct call_arguments trace_arguments(struct trace *t, const struct expr *call);
