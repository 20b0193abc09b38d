/* Chooses a kernel of kernels/conv/ and its tile. */
#include <math.h>

#include "device/opencl/steps/conv.h"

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

/* Rough costs, in cycles of one compute unit. They need only rank the choices. */
enum {
    UNIT_BYTES = 40,     /* from the cache in each cycle */
    K_TILE_CYCLES = 400, /* of a work-group that runs alone */
    TILE_CYCLES = 3000,  /* for its first loads and its last stores */
    SUMS_PER_CYCLE = 4,  /* through the epilogue */
    UNIT_MEMORY_BYTES = 227 << 10,
};

static const struct warpgroup_tile {
    int m, n, stages;
    int most_groups; /* for which a compute unit has the registers */
} warpgroup_tiles[] = {
    {128, 128, 3, 2}, {128, 64, 3, 3},  {64, 128, 4, 4}, {64, 64, 4, 6},
    {256, 128, 4, 1}, {128, 256, 4, 1}, {256, 64, 2, 2},
};

static int stages_of(const struct matmul_problem *problem, const struct warpgroup_tile *tile)
{
    int most = problem->tuning.conv_stages ? MAX(problem->tuning.conv_stages, 2) : tile->stages;
    return problem->k <= 2 * WARPGROUP_K ? 2 : most;
}

static int memory_bytes(const struct warpgroup_tile *tile, int stages)
{
    return stages * (tile->m + tile->n) * WARPGROUP_K * 2 + 2048;
}

static double warpgroup_cycles(const struct matmul_problem *problem,
                               const struct warpgroup_tile *tile, const struct matmul_shape *shape)
{
    int64_t unit_tiles = divide_up(shape->tiles, problem->facts->compute_units);
    int groups =
        MIN(tile->most_groups, UNIT_MEMORY_BYTES / memory_bytes(tile, stages_of(problem, tile)));
    double k_tiles = (double)shape->part_length / WARPGROUP_K;
    double copies = k_tiles * (tile->m + tile->n) * WARPGROUP_K * 2 / UNIT_BYTES;
    double stores = (double)tile->m * tile->n / SUMS_PER_CYCLE;
    double alone = MAX(copies, k_tiles * K_TILE_CYCLES) + stores + TILE_CYCLES;
    return MAX((double)unit_tiles * MAX(copies, stores),
               (double)divide_up(unit_tiles, groups) * alone);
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
    double least_cycles = INFINITY;
    for (size_t i = 0; i < ARRAY_LEN(warpgroup_tiles); i++) {
        const struct warpgroup_tile *tile = &warpgroup_tiles[i];
        int stages = stages_of(problem, tile);
        if ((tuning->matmul_m && tuning->matmul_m != tile->m) ||
            (tuning->matmul_n && tuning->matmul_n != tile->n) ||
            memory_bytes(tile, stages) > UNIT_MEMORY_BYTES)
            continue;
        struct matmul_shape shape = matmul_shape_of(problem, tile->m, tile->n, WARPGROUP_K, 1);
        double cycles = warpgroup_cycles(problem, tile, &shape);
        if (cycles >= least_cycles)
            continue;
        least_cycles = cycles;
        plan->shape = shape;
        plan->method = (struct matmul_method){
            MATMUL_WARPGROUPS,
            {tile->m, tile->n, WARPGROUP_K, 2, tile->n / 4},
            8,
            8,
            {true, true},
            .conv = {.kernel = CONV_WARPGROUPS, .items = 2 * tile->m, .stages = stages}};
    }
    return least_cycles < INFINITY;
}

/* Whether even the smallest tile would leave most of the device idle. MATMUL_RING has smaller. */
static bool suits_ring(const struct matmul_problem *problem)
{
    return problem->tuning.matmul_ring && step_window_channels(problem->step) % 8 == 0 &&
           2 * matmul_shape_of(problem, 64, 64, WARPGROUP_K, 1).tiles <=
               problem->facts->compute_units;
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
