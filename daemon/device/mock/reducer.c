/* The mock's reductions. */
#include "device/mock/reducer.h"

#include <math.h>

#include "ops/scalar.h"

enum op reduce_op_combiner(enum reduce_op op)
{
    static const enum op ops[] = {[REDUCE_SUM] = OP_ADD,
                                  [REDUCE_PROD] = OP_MUL,
                                  [REDUCE_MIN] = OP_MIN,
                                  [REDUCE_MAX] = OP_MAX};
    return ops[op];
}

struct mock_reducer reducer_start(enum reduce_op op, enum type type)
{
    struct mock_reducer reducer = {.op = op, .type = type, .position = -1};
    if (op == REDUCE_PROD) {
        reducer.value.u = 1;
        reducer.total = 1;
    } else if (op == REDUCE_MIN) {
        reducer.value = scalar_highest(type);
    } else if (op == REDUCE_MAX) {
        reducer.value = scalar_lowest(type);
    }
    return reducer;
}

static bool finds_position(const struct mock_reducer *reducer)
{
    return reducer->op == REDUCE_ARGMIN || reducer->op == REDUCE_ARGMAX;
}

static bool has_float_total(const struct mock_reducer *reducer)
{
    return type_is_float(reducer->type) &&
           (reducer->op == REDUCE_SUM || reducer->op == REDUCE_PROD);
}

/* Neumaier's form of compensated summation. */
static void add_compensated(struct mock_reducer *reducer, long double value)
{
    long double before = reducer->total;
    reducer->total += value;
    if (!isfinite(reducer->total))
        return;
    reducer->dropped += fabsl(before) >= fabsl(value) ? before - reducer->total + value
                                                      : value - reducer->total + before;
}

static bool beats_extreme(const struct mock_reducer *reducer, union scalar value)
{
    if (reducer->position < 0)
        return true;
    if (type_is_float(reducer->type) && isnan(value.f))
        return !isnan(reducer->value.f);
    bool least = reducer->op == REDUCE_ARGMIN;
    const union scalar pair[] = {least ? value : reducer->value, least ? reducer->value : value};
    return op_apply(OP_LT, TYPE_BOOL, reducer->type, pair).u;
}

void reducer_add(struct mock_reducer *reducer, union scalar value, int64_t position)
{
    if (finds_position(reducer)) {
        if (beats_extreme(reducer, value)) {
            reducer->value = value;
            reducer->position = position;
        }
    } else if (!has_float_total(reducer)) {
        const union scalar pair[] = {reducer->value, value};
        reducer->value =
            op_apply(reduce_op_combiner(reducer->op), reducer->type, reducer->type, pair);
    } else if (reducer->op == REDUCE_SUM) {
        add_compensated(reducer, value.f);
    } else {
        reducer->total *= value.f;
    }
}

union scalar reducer_result(const struct mock_reducer *reducer)
{
    if (finds_position(reducer))
        return (union scalar){.i = reducer->position};
    if (!has_float_total(reducer))
        return reducer->value;
    /* Adding nothing would turn a product of -0.0 into 0.0. */
    long double total = reducer->dropped == 0 ? reducer->total : reducer->total + reducer->dropped;
    return (union scalar){.f = scalar_round(reducer->type, (double)total)};
}
