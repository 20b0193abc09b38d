#include "ops/step_traits.h"

static bool always(const struct step_params *params)
{
    (void)params;
    return true;
}

static bool adds_or_sets(const struct step_params *params)
{
    return params->scatter.op == REDUCE_SUM || params->scatter.op == REDUCE_SET;
}

static void copy_aggregate_op(struct step_params *merged, int to, const struct step_params *other,
                              int from)
{
    merged->aggregate.ops[to] = other->aggregate.ops[from];
}

const struct step_traits step_traits[STEP_KIND_COUNT] = {
    [STEP_MAP] = {"map", .has_stores = true, .has_gradient = always},
    [STEP_REDUCE] = {"reduce", .axes = AXES_ROWS, .has_stores = true, .stores_per_row = true,
                     .chains_rows = true, .has_gradient = always},
    [STEP_SCAN] = {"scan", .axes = AXES_ROWS, .has_stores = true, .has_gradient = always},
    [STEP_MATMUL] = {"matmul", .result_as = "product", .axes = AXES_MATRIX, .has_stores = true,
                     .stores_per_row = true, .has_gradient = always, .points_per_instr = 8},
    [STEP_COMPACT] = {"compact", .merging = {STEP_MAX_SLOTS}, .has_gradient = always},
    [STEP_SCATTER] = {"scatter", .updates_by_position = true, .has_gradient = adds_or_sets},
    [STEP_SORT] = {"sort", .known_as = "a median, a quantile or a sort", .axes = AXES_ROWS,
                   .prefers_stored_key = true},
    [STEP_SELECT] = {"select", .known_as = "topk", .axes = AXES_ROWS, .prefers_stored_key = true},
    [STEP_RASTERIZE] = {"rasterize"},
    [STEP_RENDER] = {"render"},
    [STEP_AGGREGATE] = {"aggregate", .known_as = "an aggregate of group_by or bincount",
                        .merging = {AGGREGATE_MAX_OUTPUTS, .has_one_length = true,
                                    copy_aggregate_op}},
    [STEP_HASH_INSERT] = {"hash"},
    [STEP_HASH_FIND] = {"probe"},
    [STEP_TEXT] = {"text", .keeps_points_in_line = true, .known_as = "a function of text"},
    [STEP_ATTENTION] = {"attention", .prefers_stored_inputs = true},
    [STEP_SCREEN] = {"screen", .axes = AXES_MATRIX, .prefers_stored_inputs = true,
                     .points_per_instr = 8},
    [STEP_USER] = {"kernel", .has_fixed_arguments = true, .is_unrepeatable = true,
                   .has_unknown_cost = true},
};
