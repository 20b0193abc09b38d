/* Loops. Each iteration is traced in a scope of its own and ends by realizing the variables that it
 * changed, whose memory is all that the next iteration inherits. So a loop runs in constant space,
 * and its iterations have equal graphs and share one plan. The last iteration of a range is traced
 * in the enclosing scope, where it fuses with what follows.
 *
 * A gradient needs every iteration's nodes. So in a request that takes one, a short loop that does
 * not take one itself is unrolled: all of its iterations are traced in the enclosing scope. A loop
 * whose length depends on a condition is unrolled for as long as it is short. */
#pragma once

#include "interp/trace.h"

void trace_loop(struct trace *t, const struct statement *loop);
