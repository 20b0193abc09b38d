/* Calling a function written in the pipeline language: its body is traced in place, so it fuses
 * with its caller. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"

/* `script` holds the function's definition and nothing else. */
struct object trace_call_stored(struct trace *t, struct script *script,
                                struct call_arguments arguments);
/* The same for a function of the prelude, or of `model` if that is not NULL. */
struct object trace_call_prelude(struct trace *t, struct script *script, const struct model *model,
                                 struct call_arguments arguments);
struct object trace_call_model(struct trace *t, const struct value *model,
                               struct call_arguments arguments);
