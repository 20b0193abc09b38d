/* The calls that have a meaning of their own among the arguments of window. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"
#include "relational/window/frame.h"

struct window_context {
    struct row_window window;
    struct tensor rows;        /* settled, with one axis and an element for each row */
    struct window_frame frame; /* of an aggregate that gives none */
};

/* The frame that rows= or range= gives, or `fallback` if both are absent. */
struct window_frame window_read_frame(struct graph *g, const struct window_keys *keys,
                                      struct object rows, struct object range,
                                      struct window_frame fallback);
/* Traces a call of the library's function `name`. False if it is an ordinary one. */
bool window_call_trace(struct trace *t, struct window_context *context, const char *name,
                       struct call_arguments arguments, struct object *result);
