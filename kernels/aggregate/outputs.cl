/* Outputs differ in type, so code for all of them is a macro that EACH_OUTPUT repeats.
 *
 * Part of aggregate.cl, which lists what it requires. */
#ifndef AGGREGATE_OUTPUTS_CL
#define AGGREGATE_OUTPUTS_CL

#include "generated.h"

/* OpenCL C has no variadic macros, so these pass several arguments through EACH_OUTPUT as one. */
#define ARGS2(a, b) a, b
#define ARGS3(a, b, c) a, b, c
#define ARGS4(a, b, c, d) a, b, c, d
#define ARGS5(a, b, c, d, e) a, b, c, d, e

#define DECLARE_VALUE(n, name) VALUE_##n name##n;

/* One point's value for each output: value0, value1 and so on. */
typedef struct {
    EACH_OUTPUT(DECLARE_VALUE, value)
} values_t;

/* For sweep.cl, whose WIDTH these follow. A batch is an array of units for each output: batch0,
 * batch1 and so on. */
#define DECLARE_BATCH(n, batch, units) VEC(VALUE_##n) batch##n[units];
#define LOAD_UNIT(n, batch, i, s, p) batch##n[i] = SIZED(value_##n)(s, p);
#define LANE_VALUE(n, batch, i, lane) CANONICAL_##n(LANE(VALUE_##n, batch##n[i], lane)),

#endif
