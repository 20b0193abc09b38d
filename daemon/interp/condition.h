/* The conditions of `if` and `while`. One that the host knows costs nothing. One on a device is
 * read back, which ends a stage. */
#pragma once

#include "interp/trace.h"

/* Whether the loop goes on. */
bool while_condition_holds(struct trace *t, const struct statement *loop);
/* The body of the first arm of an `if` whose condition holds, or else an empty block. */
struct statement_block choose_branch(struct trace *t, const struct statement *choice);
