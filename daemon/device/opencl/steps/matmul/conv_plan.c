/* Chooses a kernel of kernels/conv/ and its tile. */
#include "device/opencl/steps/matmul/conv.h"

enum {
    DEPTHWISE_WINDOWS = 4, /* for each work-item */
    STENCIL_ROWS = 32,
    STENCIL_COLUMNS = 128,
    STENCIL_ITEM_ROWS = 4,
    STENCIL_MOST_ITEMS = 256,
    WARPGROUP_K = 64,
};

static struct matmul_method direct_method(enum conv_kernel kernel, int width, int item_m)
{
    return (struct matmul_method){
        MATMUL_DIRECT, {.item_m = item_m}, width, width, .conv.kernel = kernel};
}

static void plan_depthwise(const struct matmul_problem *problem, struct matmul_plan *plan)
{
    int most = problem->tuning.vector_bytes / (int)type_size(matmul_type(problem->step));
    int width = (int)MIN(problem->batches & -problem->batches, MIN(most, 8));
    plan->method = direct_method(CONV_DEPTHWISE, MAX(width, 2), DEPTHWISE_WINDOWS);
    plan->shape = (struct matmul_shape){problem->batches, 1,
                                        .tiles_down = divide_up(problem->m, DEPTHWISE_WINDOWS)};
}

/* Takes the tallest tile whose patch of the input fits local memory. */
static bool plan_stencil(const struct matmul_problem *problem, struct matmul_plan *plan)
{
    const struct windows *windows = &problem->step->params.windows;
    const struct window_axis *down = &windows->axes[0], *across = &windows->axes[1];
    if (windows->rank != 2 || down->stride != 1 || across->stride != 1 ||
        window_axis_reach(across) > STENCIL_MAX_REACH)
        return false;
    int width = problem->tuning.group_size == 1 ? 32 / problem->sum_bytes : 16 / problem->sum_bytes;
    int64_t row_bytes =
        (STENCIL_COLUMNS + round_up(window_axis_reach(across), width)) * problem->sum_bytes;
    int64_t room =
        (int64_t)problem->facts->local_memory_bytes / row_bytes - window_axis_reach(down);
    if (room < STENCIL_ITEM_ROWS)
        return false;
    int rows = STENCIL_ROWS;
    while (rows > room)
        rows /= 2;
    plan->method = direct_method(CONV_STENCIL, width, STENCIL_ITEM_ROWS);
    plan->method.tile.m = rows;
    plan->method.tile.n = STENCIL_COLUMNS;
    plan->method.conv.items = MIN(MIN(problem->tuning.group_size, STENCIL_MOST_ITEMS),
                                  rows / STENCIL_ITEM_ROWS * STENCIL_COLUMNS / width);
    for (int i = 0; i < 2; i++) {
        plan->method.conv.taps[i] = (int)windows->axes[i].taps;
        plan->method.conv.dilations[i] = (int)windows->axes[i].dilation;
    }
    struct matmul_shape *shape = &plan->shape;
    *shape = (struct matmul_shape){1,
                                   1,
                                   problem->k,
                                   rows,
                                   STENCIL_COLUMNS,
                                   divide_up(down->count, rows),
                                   divide_up(across->count, STENCIL_COLUMNS)};
    shape->tiles =
        problem->m / (down->count * across->count) * shape->tiles_down * shape->tiles_across;
    return true;
}

/* The sides of a tile on Hopper. */
enum {
    SHORT_SIDE = 64,
    LONG_SIDE = 128,
};

/* How many square tiles each compute unit would get. */
static double unit_tiles(const struct matmul_problem *problem, int side)
{
    return (double)matmul_shape_of(problem, side, side, WARPGROUP_K, 1).tiles /
           problem->facts->compute_units;
}

/* More work-groups on a compute unit gain more than larger tiles do, unless the weights are large
 * too. The bounds suit the layers of ResNet-50 on an H100. */
static struct matmul_tile warpgroup_tile(const struct matmul_problem *problem)
{
    struct matmul_tile tile = {LONG_SIDE, SHORT_SIDE, WARPGROUP_K, 2};
    if (unit_tiles(problem, SHORT_SIDE) <= 2)
        tile.m = SHORT_SIDE;
    else if (problem->n > SHORT_SIDE && unit_tiles(problem, LONG_SIDE) <= 1)
        tile = (struct matmul_tile){SHORT_SIDE, LONG_SIDE, WARPGROUP_K, 2};
    else if (problem->n >= 512 && problem->k >= 256)
        tile.n = LONG_SIDE;
    if (problem->tuning.matmul_m)
        tile.m = problem->tuning.matmul_m > SHORT_SIDE ? LONG_SIDE : SHORT_SIDE;
    if (problem->tuning.matmul_n)
        tile.n = problem->tuning.matmul_n > SHORT_SIDE ? LONG_SIDE : SHORT_SIDE;
    tile.item_n = tile.n / 4;
    return tile;
}

/* A work-group that has its compute unit to itself can look further ahead. */
static int stages_of(const struct matmul_problem *problem, const struct matmul_tile *tile)
{
    if (problem->k <= 2 * WARPGROUP_K)
        return 2;
    if (tile->m == LONG_SIDE)
        return 3;
    return problem->k >= 1024 && unit_tiles(problem, SHORT_SIDE) <= 1 ? 8 : 4;
}

static bool weights_lie_along_k(const struct step *step)
{
    const struct instr *weights = &step->code[step->fused_inputs[MATMUL_RIGHT]];
    return weights->kind == INSTR_LOAD &&
           stride_class(step, weights->ref, step->rank - 1) == STRIDE_ONE;
}

static bool plan_warpgroups(const struct matmul_problem *problem, struct matmul_plan *plan)
{
    const struct tuning *tuning = &problem->tuning;
    const struct source source = {problem->step, problem->facts, *tuning};
    enum type type = matmul_type(problem->step);
    if ((type != TYPE_F16 && type != TYPE_BF16) || !tuning->matmul_wgmma ||
        source_ptx_capability(&source) != WGMMA_CAPABILITY || !weights_lie_along_k(problem->step))
        return false;
    const struct matmul_tile tile = warpgroup_tile(problem);
    plan->shape = matmul_shape_of(problem, tile.m, tile.n, tile.k, 1);
    plan->method = (struct matmul_method){MATMUL_WARPGROUPS,
                                          tile,
                                          8,
                                          8,
                                          {true, true},
                                          .conv = {.kernel = CONV_WARPGROUPS,
                                                   .items = 2 * tile.m,
                                                   .stages = stages_of(problem, &tile)}};
    return true;
}

/* Whether even the smallest tile would leave most of the device idle. MATMUL_RING has smaller. */
static bool suits_ring(const struct matmul_problem *problem)
{
    return problem->tuning.matmul_ring && step_window_channels(problem->step) % 8 == 0 &&
           unit_tiles(problem, SHORT_SIDE) <= 0.2;
}

bool conv_plan(const struct matmul_problem *problem, enum matmul_kernel best,
               struct matmul_plan *plan)
{
    if (problem->n > 1 || step_window_channels(problem->step) > 1)
        return best >= MATMUL_WARPGROUPS && !suits_ring(problem) && plan_warpgroups(problem, plan);
    if (problem->batches == 1)
        return plan_stencil(problem, plan);
    plan_depthwise(problem, plan);
    return true;
}
