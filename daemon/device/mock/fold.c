/* The mock's folds. */
#include "device/mock/fold.h"

#include <math.h>

#include "ops/scalar.h"

enum op fold_op(enum fold fold)
{
    static const enum op ops[] = {
        [FOLD_SUM] = OP_ADD, [FOLD_PROD] = OP_MUL, [FOLD_MIN] = OP_MIN, [FOLD_MAX] = OP_MAX};
    return ops[fold];
}

struct folder folder_start(enum fold fold, enum type type)
{
    struct folder folder = {.fold = fold, .type = type, .position = -1};
    if (fold == FOLD_PROD) {
        folder.value.u = 1;
        folder.total = 1;
    } else if (fold == FOLD_MIN) {
        folder.value = scalar_highest(type);
    } else if (fold == FOLD_MAX) {
        folder.value = scalar_lowest(type);
    }
    return folder;
}

static bool finds_position(const struct folder *folder)
{
    return folder->fold == FOLD_ARGMIN || folder->fold == FOLD_ARGMAX;
}

static bool has_float_total(const struct folder *folder)
{
    return type_is_float(folder->type) && (folder->fold == FOLD_SUM || folder->fold == FOLD_PROD);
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
    bool least = folder->fold == FOLD_ARGMIN;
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
        folder->value = op_apply(fold_op(folder->fold), folder->type, folder->type, pair);
    } else if (folder->fold == FOLD_SUM) {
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
