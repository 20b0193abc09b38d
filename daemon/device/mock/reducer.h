/* The running state of one reduction over values of one type, taken in order. */
#pragma once

#include "ops/step.h"

struct mock_reducer {
    enum reduce_op op;
    enum type type;
    union scalar value; /* an integer total, or the extreme so far */
    int64_t position;   /* of the extreme; -1 before the first value */
    /* A float total, and what rounding has dropped from it. The reference should be more accurate
     * than what it is compared with. */
    long double total, dropped;
};

struct mock_reducer reducer_start(enum reduce_op op, enum type type);
void reducer_add(struct mock_reducer *reducer, union scalar value, int64_t position);
union scalar reducer_result(const struct mock_reducer *reducer);

/* The element-wise operation that combines two values of a sum, product, minimum or maximum. */
enum op reduce_op_combiner(enum reduce_op op);
