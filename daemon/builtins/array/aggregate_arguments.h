/* The options that calls of aggregates share: `where`, `dtype`, `ddof` and `initial`. */
#pragma once

#include "interp/builtin.h"
#include "tensor/aggregate.h"

/* As in NumPy, `dtype=` converts the values first, safely, and is also the result's type. */
struct tensor aggregate_dtype(struct graph *g, struct tensor x, struct object dtype, bool safe);
/* The values that a call of an aggregate takes in, after its `where` and `dtype`. */
struct tensor aggregate_input(struct graph *g, const struct builtin_call *call, const char *what);
double aggregate_ddof(struct graph *g, const struct builtin_call *call);
/* What the call gives: `result` after its `initial` and `dtype`. */
struct tensor aggregate_output(struct graph *g, const struct builtin_call *call,
                               enum aggregate kind, struct tensor result);
/* `x`, null wherever the call's where= leaves it out, since every aggregate skips nulls. */
struct tensor aggregate_where(struct graph *g, const struct builtin_call *call, struct tensor x);
