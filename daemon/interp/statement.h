/* Tracing the statements of the current frame's script. */
#pragma once

#include "interp/trace.h"

/* How a block ended. */
enum flow {
    FLOW_ON,
    FLOW_BREAK,
    FLOW_CONTINUE,
};

enum flow trace_block(struct trace *t, struct statement_block block);
/* Traces a function's body, and gives its result. */
struct object trace_block_result(struct trace *t, struct statement_block block);
/* Adds the object, or each of several results, to what the client gets. */
void trace_add_result(struct trace *t, struct object object);
