/* The operators on dates, timestamps, times and durations. */
#pragma once

#include "interp/builtin.h"

/* Whether any of the call's first `count` arguments is of those types. */
bool call_has_times(struct graph *g, const struct builtin_call *call, int count);
/* `op`, one of OP_ADD, OP_SUB, OP_MUL, OP_DIV, OP_FLOOR_DIV and OP_MOD, of such a call's two. */
struct object time_arithmetic(struct graph *g, const struct builtin_call *call, enum op op);
