/* Calling a function written in the pipeline language: its body is traced in place, so it fuses
 * with its caller. */
#pragma once

#include "interp/signature.h"
#include "interp/trace.h"

/* `script` holds the function's definition and nothing else. */
struct object trace_call_stored(struct trace *t, struct script *script, bool in_prelude,
                                struct call_arguments arguments);
