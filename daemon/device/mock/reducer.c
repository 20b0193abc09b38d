/* The mock's folds. */
#include "device/mock/reducer.h"

#include <math.h>

#include "ops/scalar.h"

enum op fold_op(enum reduce_op op)
{
    static const enum op ops[] = {[REDUCE_SUM] = OP_ADD,
                                  [REDUCE_PROD] = OP_MUL,
                                  [REDUCE_MIN] = OP_MIN,
                                  [REDUCE_MAX] = OP_MAX};
    return ops[op];
}

struct folder folder_start(enum reduce_op op, enum type type)
{
    struct folder folder = {.op = op, .type = type, .position = -1};
    if (op == REDUCE_PROD) {
        folder.value.u = 1;
        folder.total = 1;
    } else if (op == REDUCE_MIN) {
        folder.value = scalar_highest(type);
    } else if (op == REDUCE_MAX) {
        folder.value = scalar_lowest(type);
    }
    return folder;
}

static bool finds_position(const struct folder *folder)
{
    return folder->op == REDUCE_ARGMIN || folder->op == REDUCE_ARGMAX;
}

static bool has_float_total(const struct folder *folder)
{
    return type_is_float(folder->type) && (folder->op == REDUCE_SUM || folder->op == REDUCE_PROD);
}

/* Neumaier's form of compensated summation. */
static void add_compensated(struct folder *folder, long double value)
{
    long double before = folder->total;
    folder->total += value;
    if (!isfinite(folder->total))
        return;
    folder->dropped += fabsl(before) >= fabsl(value) ? before - folder->total + value
                                                     : value - folder->total + before;
}

static bool beats_extreme(const struct folder *folder, union scalar value)
{
    if (folder->position < 0)
        return true;
    if (type_is_float(folder->type) && isnan(value.f))
        return !isnan(folder->value.f);
    bool least = folder->op == REDUCE_ARGMIN;
    const union scalar pair[] = {least ? value : folder->value, least ? folder->value : value};
    return op_apply(OP_LT, TYPE_BOOL, folder->type, pair).u;
}

void folder_add(struct folder *folder, union scalar value, int64_t position)
{
    if (finds_position(folder)) {
        if (beats_extreme(folder, value)) {
            folder->value = value;
            folder->position = position;
        }
    } else if (!has_float_total(folder)) {
        const union scalar pair[] = {folder->value, value};
        folder->value = op_apply(fold_op(folder->op), folder->type, folder->type, pair);
    } else if (folder->op == REDUCE_SUM) {
        add_compensated(folder, value.f);
    } else {
        folder->total *= value.f;
    }
}

union scalar folder_result(const struct folder *folder)
{
    if (finds_position(folder))
        return (union scalar){.i = folder->position};
    if (!has_float_total(folder))
        return folder->value;
    /* Adding nothing would turn a product of -0.0 into 0.0. */
    long double total = folder->dropped == 0 ? folder->total : folder->total + folder->dropped;
    return (union scalar){.f = scalar_round(folder->type, (double)total)};
}
