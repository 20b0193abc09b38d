/* Keeping free numbers (ir/free_number.h) from C code that might use them on the host. A call's
 * argument stays free only if the callee is known to convert numbers to tensors, if its other
 * arguments are numbers or arrays of them, and if it did convert this one. */
#pragma once

#include "interp/signature.h"

/* Before the call. `converts` is as a built-in's `converts_numbers`. */
const int *free_arguments_lend(struct graph *g, struct call_arguments arguments, bool converts);
/* After it, with what that gave. */
void free_arguments_settle(struct graph *g, struct call_arguments arguments, const int *counts);
