/* A dry run follows one iteration of a loop, and doubts what further ones would change. */
#pragma once

#include "interp/trace.h"

/* What the current frame's symbols stand for, to be taken before the loop. */
const struct object *dry_loop_begin(struct trace *t);
/* After the first of several iterations. */
void dry_loop_end(struct trace *t, const struct statement *loop, const struct object *before);
