/* Finding the function that a call means, and tracing it. A user's function hides the library's of
 * the same name, except from the prelude. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"

/* Gives calls outside the prelude another meaning, while a built-in traces its own arguments. Each
 * hook returns true if it has set `result`, and the call is then not made. */
struct interceptor {
    /* May be NULL. */
    bool (*before_arguments)(struct trace *t, const struct expr *call, struct object *result);
    /* Only for the library's functions. It may change the arguments instead. */
    bool (*before_call)(struct trace *t, const char *name, struct call_arguments *arguments,
                        struct object *result);
};

/* The stored function or kernel that a call of `name` means, or NULL. */
const struct value *trace_user_function(const struct trace *t, const char *name);

struct object trace_call(struct trace *t, const char *name, struct call_arguments arguments);
/* Calls the library's function, even where a user's has its name, as an operator does. */
struct object trace_call_library(struct trace *t, const char *name,
                                 struct call_arguments arguments);
/* Calls a stored function or a kernel. */
struct object trace_call_value(struct trace *t, const struct value *function,
                               struct call_arguments arguments);
