/* Chooses a GPU's kernel and tile for a matrix product, and how many parts k is cut into, by
 * estimating the time of each that the device can run. */
#include <math.h>

#include "device/opencl/steps/matmul/matmul_problem.h"
#include "kernels/matmul/shape.h"

enum {
    MAX_PACKED_BYTES = 1 << 30,
    MAX_TMA_LENGTH = 1 << 30, /* TMA's coordinates are 32 bits, with a sign */
    /* A device that reports fewer is a simulator, which should meet every method. */
    LEAST_UNITS = 4,
};

/* Rough costs, in cycles of one compute unit. They need only rank the choices. */
enum {
    UNIT_LANES = 128,
    UNIT_BYTES = 20,     /* from the cache in each cycle */
    FULL_SUMS = 32768,   /* that a unit has the registers to work on at once */
    HALF_SUMS = 2048,    /* with which it runs at half speed */
    K_TILE_CYCLES = 500, /* the wait for one k-tile, when nothing hides it */
    TILE_EXTRA_K = 24,   /* starting and storing a tile costs as much as this much more k */
    PACK_CYCLES = 5000,  /* to start a kernel that packs an operand */
    JOIN_CYCLES = 9000,  /* for the host to launch one that joins parts */
    ATOMIC_CYCLES = 2,   /* to raise a maximum of STEP_SCREEN */
    PART_CYCLES = 100,   /* in the join, for each part */

    RING_TILE_CYCLES = 2500, /* for a tile's first bytes to come, and to store it */
    RING_UNIT_BYTES = 44,    /* in each cycle, while most other units are idle */
    RING_CACHE_BYTES = 24,   /* for each unit, while none is */

    WARPGROUP_START_CYCLES = 3000,
    WARPGROUP_EXTRA_K_TILES = 3, /* as TILE_EXTRA_K */
};

enum operand_class {
    ANY_NUMBERS,
    HALVES, /* f16 or bf16 */
    TF32,
};

static const struct choice {
    enum operand_class operands;
    struct matmul_method method;
    double efficiency; /* products for each lane and cycle; unused for MATMUL_RING */
    /* It stands in for the others of its kernel and slices in the general tier. Their k-tiles are
     * as deep as its own, wherever that changes the order of a sum. */
    bool is_general;
    double lone_efficiency; /* if not 0: where no compute unit has a second tile */
} choices[] = {
    {ANY_NUMBERS, {MATMUL_TILES, {128, 128, 8, 8, 16}, 4, 4}, 0.76},
    {ANY_NUMBERS, {MATMUL_TILES, {128, 64, 16, 8, 16, true}, 4, 4}, 0.73},
    {ANY_NUMBERS, {MATMUL_TILES, {128, 64, 16, 8, 8}, 4, 4}, 0.71},
    {ANY_NUMBERS, {MATMUL_TILES, {64, 64, 16, 8, 8, true}, 4, 4}, 0.66, true},
    {ANY_NUMBERS, {MATMUL_TILES, {128, 64, 16, 8, 4}, 4, 4}, 0.64},
    {ANY_NUMBERS, {MATMUL_TILES, {64, 64, 16, 4, 4}, 4, 4}, 0.52},
    {ANY_NUMBERS, {MATMUL_TILES, {32, 32, 16, 4, 4}, 4, 4}, 0.42, true},
    {ANY_NUMBERS, {MATMUL_TILES, {128, 16, 16, 4, 4}, 4, 4}, 0.38},
    {ANY_NUMBERS, {MATMUL_TILES, {16, 128, 16, 4, 4}, 4, 4}, 0.38},
    {HALVES, {MATMUL_CORES, {128, 128, 32, 8, 16}, 8, 2}, 4.6},
    {HALVES, {MATMUL_CORES, {64, 64, 32, 4, 8}, 8, 2}, 2.8, true},
    {TF32, {MATMUL_CORES, {128, 128, 16, 8, 16}, 4, 2}, 1.6},
    {TF32, {MATMUL_CORES, {64, 64, 16, 4, 8}, 4, 2}, 1.1, true},
    {HALVES, {MATMUL_RING, {32, 32, 128, 2, 8, true}, 8, 4}, 0, true},
    {HALVES, {MATMUL_RING, {32, 64, 128, 2, 8, true}, 8, 4}},
    {HALVES, {MATMUL_RING, {64, 64, 128, 4, 8, true}, 8, 4}},
    {HALVES, {MATMUL_WARPGROUPS, {128, 256, 64, 2, 64}, 8, 8}, 11.5},
    {HALVES, {MATMUL_WARPGROUPS, {128, 192, 64, 2, 48}, 8, 8}, 10.8},
    {HALVES, {MATMUL_WARPGROUPS, {128, 128, 64, 2, 32}, 8, 8}, 9.6},
    {HALVES, {MATMUL_WARPGROUPS, {64, 128, 64, 2, 32}, 8, 8}, 6.5, true},
    {HALVES, {MATMUL_WARPGROUPS, {64, 64, 64, 2, 16}, 8, 8}, 5.0, .lone_efficiency = 8.1},
    {TF32, {MATMUL_WARPGROUPS, {128, 256, 32, 2, 64}, 4, 4}, 5.8},
    {TF32, {MATMUL_WARPGROUPS, {128, 128, 32, 2, 32}, 4, 4}, 4.8},
    {TF32, {MATMUL_WARPGROUPS, {64, 128, 32, 2, 32}, 4, 4}, 3.2, true},
};

static enum operand_class operands_of(const struct step *step)
{
    enum type type = matmul_type(step);
    if (type == TYPE_F16 || type == TYPE_BF16)
        return HALVES;
    return type == TYPE_F32 && step->params.matmul.precision == PRECISION_TF32 ? TF32 : ANY_NUMBERS;
}

/* Whether a work-group's two buffers fit local memory, and a work-item's sums its registers. */
static bool group_fits(const struct matmul_problem *problem, const struct matmul_method *method)
{
    const struct matmul_tile *tile = &method->tile;
    int lines = tile->m + tile->n;
    int buffer_bytes = method->kernel == MATMUL_CORES
                           ? lines * (tile->k / method->operand_width + 1) * 16
                           : (lines * tile->k + 2 * 32) * problem->sum_bytes;
    int most_sum_bytes = problem->facts->vendor == VENDOR_NVIDIA ? 512 : 256;
    return tile->item_m * tile->item_n * problem->sum_bytes <= most_sum_bytes &&
           (size_t)matmul_tile_items(tile) <= problem->facts->max_group_size &&
           2 * (uint64_t)buffer_bytes <= problem->facts->local_memory_bytes;
}

static bool warpgroups_fit(const struct matmul_problem *problem, const struct matmul_method *method)
{
    return problem->tuning.matmul_wgmma && problem->facts->compute_capability == WGMMA_CAPABILITY &&
           MAX(MAX(problem->m, problem->n), problem->k) <= MAX_TMA_LENGTH &&
           matmul_packed_bytes(problem->step, method, MATMUL_LEFT) <= MAX_PACKED_BYTES &&
           matmul_packed_bytes(problem->step, method, MATMUL_RIGHT) <= MAX_PACKED_BYTES;
}

static bool can_run(const struct matmul_problem *problem, const struct choice *choice)
{
    const struct source source = {problem->step, problem->facts, problem->tuning};
    if (choice->operands != ANY_NUMBERS && (choice->operands != operands_of(problem->step) ||
                                            !source_has_ptx(&source, MMA_CAPABILITY)))
        return false;
    if (choice->method.kernel == MATMUL_RING) /* only Hopper is known to give it the memory */
        return problem->tuning.matmul_ring &&
               problem->facts->compute_capability == WGMMA_CAPABILITY;
    return choice->method.kernel == MATMUL_WARPGROUPS ? warpgroups_fit(problem, &choice->method)
                                                      : group_fits(problem, &choice->method);
}

static bool allows(int setting, int value)
{
    return setting == 0 || setting == value;
}

static bool is_asked_for(const struct tuning *tuning, const struct matmul_method *method)
{
    return allows(tuning->matmul_m, method->tile.m) && allows(tuning->matmul_n, method->tile.n) &&
           allows(tuning->matmul_k, method->tile.k) &&
           allows(tuning->matmul_item_n, method->tile.item_n);
}

/* A tile whose width is no power of two was measured to gain only where it divides the rows. */
static bool suits(const struct matmul_problem *problem, const struct matmul_tile *tile)
{
    return problem->tuning.matmul_n || (tile->n & (tile->n - 1)) == 0 || problem->n % tile->n == 0;
}

static int units(const struct matmul_problem *problem)
{
    return MAX(problem->facts->compute_units, LEAST_UNITS);
}

/* To read these bytes and write as many. */
static double copy_cycles(const struct matmul_problem *problem, double bytes)
{
    return 2 * bytes / (UNIT_BYTES * units(problem));
}

static double group_cycles(const struct matmul_problem *problem, const struct choice *choice,
                           const struct matmul_shape *shape)
{
    const struct matmul_tile *tile = &choice->method.tile;
    double unit_tiles = (double)divide_up(shape->tiles, units(problem));
    double group_sums = matmul_tile_items(tile) * tile->item_m * tile->item_n;
    double sums = MIN(unit_tiles * group_sums, FULL_SUMS);
    double speed = UNIT_LANES * choice->efficiency * sums / (sums + HALF_SUMS);
    double work = unit_tiles * tile->m * tile->n * (double)(shape->part_length + TILE_EXTRA_K);
    return MAX(work / speed, (double)shape->part_length / tile->k * K_TILE_CYCLES);
}

static double warpgroup_cycles(const struct matmul_problem *problem, const struct choice *choice,
                               const struct matmul_shape *shape)
{
    const struct matmul_tile *tile = &choice->method.tile;
    double unit_tiles = (double)divide_up(shape->tiles, units(problem));
    double depth = (double)shape->part_length + WARPGROUP_EXTRA_K_TILES * tile->k;
    double efficiency = MAX(choice->efficiency, unit_tiles == 1 ? choice->lone_efficiency : 0);
    double cycles = unit_tiles * tile->m * tile->n * depth / (UNIT_LANES * efficiency);
    for (enum matmul_side side = MATMUL_LEFT; side <= MATMUL_RIGHT; side++) {
        double bytes = matmul_packed_bytes(problem->step, &choice->method, side);
        cycles += bytes > 0 ? PACK_CYCLES + copy_cycles(problem, bytes) : 0;
    }
    return WARPGROUP_START_CYCLES + cycles;
}

static bool is_copied(const struct step *step, const struct matmul_method *method,
                      enum matmul_side side)
{
    if (side == MATMUL_LEFT && step->params.windows.rank)
        return step_window_channels(step) % method->operand_width == 0;
    return matmul_packed_bytes(step, method, side) == 0 &&
           step->dims[matmul_vector_axis(step, method, side)] % method->operand_width == 0;
}

/* It is fast only where it can copy both operands as they lie. */
static double ring_cycles(const struct matmul_problem *problem, const struct choice *choice,
                          const struct matmul_shape *shape)
{
    const struct matmul_method *method = &choice->method;
    double rate = MIN(RING_UNIT_BYTES, (double)RING_CACHE_BYTES * units(problem) /
                                           (double)MIN(shape->tiles, units(problem)));
    for (enum matmul_side side = MATMUL_LEFT; side <= MATMUL_RIGHT; side++)
        if (!is_copied(problem->step, method, side))
            rate /= 4;
    double bytes = 2.0 * (method->tile.m + method->tile.n) * (double)shape->part_length;
    return (double)divide_up(shape->tiles, units(problem)) * (RING_TILE_CYCLES + bytes / rate);
}

static double cycles_of(const struct matmul_problem *problem, const struct choice *choice,
                        const struct matmul_shape *shape)
{
    const enum matmul_kernel kernel = choice->method.kernel;
    double cycles = kernel == MATMUL_WARPGROUPS ? warpgroup_cycles(problem, choice, shape)
                    : kernel == MATMUL_RING     ? ring_cycles(problem, choice, shape)
                                                : group_cycles(problem, choice, shape);
    if (problem->step->kind == STEP_SCREEN && kernel != MATMUL_WARPGROUPS)
        cycles += (double)(problem->m * problem->n) / choice->method.sum_width * ATOMIC_CYCLES /
                  units(problem);
    if (shape->parts == 1)
        return cycles;
    double part_bytes = (double)(problem->batches * problem->m * problem->n) * problem->sum_bytes;
    return cycles + JOIN_CYCLES +
           (double)shape->parts * (PART_CYCLES + copy_cycles(problem, part_bytes));
}

/* Replaces the plan if this choice is quicker, with some number of parts. */
static void consider(const struct matmul_problem *problem, const struct choice *choice,
                     struct matmul_plan *plan, double *least_cycles)
{
    const struct matmul_tile *tile = &choice->method.tile;
    int asked = problem->tuning.matmul_parts, most = asked ? asked : MATMUL_MAX_PARTS;
    for (int64_t parts = MAX(asked, 1); parts <= most; parts += divide_up(parts, 3)) {
        struct matmul_shape shape = matmul_shape_of(problem, tile->m, tile->n, tile->k, parts);
        double cycles = cycles_of(problem, choice, &shape);
        if (cycles < *least_cycles) {
            *least_cycles = cycles;
            *plan = (struct matmul_plan){choice->method, shape};
        }
    }
}

void matmul_plan_for_gpu(const struct matmul_problem *problem, enum matmul_kernel best,
                         struct matmul_plan *plan)
{
    double least_cycles = INFINITY;
    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        struct choice choice = choices[i];
        struct matmul_method *method = &choice.method;
        /* wgmma can transpose only 16-bit elements. */
        bool needs_k = method->kernel == MATMUL_WARPGROUPS && choice.operands == TF32;
        for (enum matmul_side side = MATMUL_LEFT; side <= MATMUL_RIGHT; side++)
            method->along_k[side] = needs_k || problem->along_k[side];
        if (method->kernel <= best && is_asked_for(&problem->tuning, method) &&
            suits(problem, &method->tile) && can_run(problem, &choice))
            consider(problem, &choice, plan, &least_cycles);
    }
}

void matmul_plan_like_for_gpu(const struct matmul_problem *problem,
                              const struct matmul_method *model, struct matmul_plan *plan)
{
    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        struct choice choice = choices[i];
        const struct matmul_tile *tile = &choice.method.tile;
        choice.method.along_k[MATMUL_LEFT] = choice.method.along_k[MATMUL_RIGHT] = true;
        if (choice.is_general && choice.method.kernel == model->kernel &&
            tile->is_sliced == model->tile.is_sliced && can_run(problem, &choice))
            *plan = (struct matmul_plan){choice.method,
                                         matmul_shape_of(problem, tile->m, tile->n, tile->k, 1)};
    }
}
