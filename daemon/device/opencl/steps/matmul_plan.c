/* Chooses a matrix product's kernel and tile, and how many parts k is cut into, so that every
 * compute unit has work whatever the shape. A choice changes speed and the order of a float sum,
 * and nothing else. */
#include <math.h>

#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/matmul.h"

enum {
    MMA_CAPABILITY = 80,
    MAX_PARTS = 512,
    /* A device that reports fewer is a simulator, which should meet every method. */
    LEAST_GPU_UNITS = 4,

    VERY_SHORT_K = 16,
    NARROW_SIDE = 32,
    SHORT_K = 32,
    SMALL_PRODUCT = 256,
    TINY_PRODUCT = 16,
    MANY_ELEMENTS = 4096,

    /* The totals and both blocks take about 1 MiB of f32, and a panel half of a 32 KiB cache. */
    CPU_TILE_M = 384,
    CPU_TILE_N = 384,
    CPU_TILE_K = 128,
    CPU_LEAST_TILE_WORK = 1 << 20, /* multiplications */
};

/* Rough costs on a GPU, in cycles of one compute unit. They need only rank the choices. */
enum {
    UNIT_LANES = 128,
    UNIT_BYTES = 20,    /* from the cache in each cycle */
    FULL_ITEMS = 512,   /* that hide every latency */
    HALF_ITEMS = 48,    /* with which a unit runs at half speed */
    SLAB_CYCLES = 500,  /* the wait for one slab, when nothing hides it */
    TILE_EXTRA_K = 24,  /* starting and delivering a tile costs as much as this much more k */
    JOIN_CYCLES = 5000, /* a second launch */
    PART_CYCLES = 100,  /* in the join, for each part */
};

struct gpu_choice {
    struct matmul_method method;
    double efficiency; /* products for each lane and cycle */
};

static const struct gpu_choice portable_choices[] = {
    {{MATMUL_TILES, {128, 128, 8, 8, 16}, 4, 4}, 0.76},
    {{MATMUL_TILES, {128, 64, 16, 8, 8}, 4, 4}, 0.71},
    {{MATMUL_TILES, {128, 64, 16, 8, 4}, 4, 4}, 0.64},
    {{MATMUL_TILES, {64, 64, 16, 4, 4}, 4, 4}, 0.52},
    {{MATMUL_TILES, {32, 32, 16, 4, 4}, 4, 4}, 0.42},
    {{MATMUL_TILES, {128, 16, 16, 4, 4}, 4, 4}, 0.38},
    {{MATMUL_TILES, {16, 128, 16, 4, 4}, 4, 4}, 0.38},
};

static const struct gpu_choice half_choices[] = {
    {{MATMUL_CORES, {128, 128, 32, 8, 16}, 8, 2}, 5.0},
    {{MATMUL_CORES, {64, 64, 32, 4, 8}, 8, 2}, 2.8},
};

static const struct gpu_choice tf32_choices[] = {
    {{MATMUL_CORES, {128, 128, 16, 8, 16}, 4, 2}, 2.5},
    {{MATMUL_CORES, {64, 64, 16, 4, 8}, 4, 2}, 1.4},
};

struct problem {
    int64_t batches, m, n, k;
    int sum_bytes;
    const struct opencl_facts *facts;
    struct tuning tuning;
};

static struct problem problem_of(const struct opencl_facts *facts, const struct step *step)
{
    const int64_t *sides = &step->dims[step->rank - 3];
    return (struct problem){
        .batches = step_rows(step) / (sides[0] * sides[1]),
        .m = sides[0],
        .n = sides[1],
        .k = sides[2],
        .sum_bytes = (int)type_size(matmul_sum_type(step)),
        .facts = facts,
        .tuning = tuning_of(facts),
    };
}

/* Parts are whole slabs, so there may be fewer than asked for. */
static struct matmul_shape shape_of(const struct problem *problem, int64_t tile_m, int64_t tile_n,
                                    int64_t tile_k, int64_t parts)
{
    struct matmul_shape shape = {
        .batches = problem->batches,
        .tile_m = tile_m,
        .tile_n = tile_n,
        .tiles_down = divide_up(problem->m, tile_m),
        .tiles_across = divide_up(problem->n, tile_n),
        .part_length = round_up(divide_up(problem->k, parts), tile_k),
    };
    shape.parts = divide_up(problem->k, shape.part_length);
    shape.tiles = shape.parts * shape.batches * shape.tiles_down * shape.tiles_across;
    return shape;
}

static int gpu_units(const struct problem *problem)
{
    return MAX(problem->facts->compute_units, LEAST_GPU_UNITS);
}

static double gpu_cycles(const struct problem *problem, const struct gpu_choice *choice,
                         const struct matmul_shape *shape)
{
    const struct matmul_tile *tile = &choice->method.tile;
    double unit_tiles = (double)divide_up(shape->tiles, gpu_units(problem));
    double items = MIN(unit_tiles * matmul_tile_items(tile), FULL_ITEMS);
    double speed = UNIT_LANES * choice->efficiency * items / (items + HALF_ITEMS);
    double work = unit_tiles * tile->m * tile->n * (double)(shape->part_length + TILE_EXTRA_K);
    double cycles = MAX(work / speed, (double)shape->part_length / tile->k * SLAB_CYCLES);
    if (shape->parts == 1)
        return cycles;
    double part_bytes = (double)(problem->batches * problem->m * problem->n) * problem->sum_bytes;
    double part_cycles = PART_CYCLES + 2 * part_bytes / (UNIT_BYTES * gpu_units(problem));
    return cycles + JOIN_CYCLES + (double)shape->parts * part_cycles;
}

/* Whether the kernel can have this geometry, which tuning may have set, on this device. */
static bool gpu_method_fits(const struct problem *problem, const struct matmul_method *method)
{
    const struct matmul_tile *tile = &method->tile;
    int lines = tile->m + tile->n;
    bool on_cores = method->kernel == MATMUL_CORES;
    bool divides = on_cores ? tile->m >= 8 * tile->item_m && tile->n >= 4 * tile->item_n &&
                                  tile->k >= 2 * method->run
                            : tile->m >= 2 * tile->item_m && tile->n >= tile->item_n;
    int buffer_bytes = on_cores ? lines * (tile->k / method->run + 1) * 16
                                : (lines * tile->k + 2 * 32) * problem->sum_bytes;
    return divides && MIN(MIN(tile->item_m, tile->item_n), tile->k) >= 4 &&
           (size_t)matmul_tile_items(tile) <= problem->facts->max_group_size &&
           2 * (uint64_t)buffer_bytes <= problem->facts->local_memory_bytes;
}

static int tuned(int setting, int usual)
{
    return setting ? setting : usual;
}

static struct matmul_tile tuned_tile(const struct tuning *tuning, struct matmul_tile usual)
{
    return (struct matmul_tile){
        tuned(tuning->matmul_m, usual.m),           tuned(tuning->matmul_n, usual.n),
        tuned(tuning->matmul_k, usual.k),           tuned(tuning->matmul_item_m, usual.item_m),
        tuned(tuning->matmul_item_n, usual.item_n),
    };
}

/* Whether a work-item's sums leave it enough registers. */
static bool sums_fit(const struct problem *problem, const struct matmul_tile *tile)
{
    int most_bytes = problem->facts->vendor == VENDOR_NVIDIA ? 512 : 256;
    return tile->item_m * tile->item_n * problem->sum_bytes <= most_bytes;
}

/* Replaces the plan with any choice that is quicker. */
static void consider(const struct problem *problem, const struct gpu_choice *choices, size_t count,
                     struct matmul_plan *plan, double *least_cycles)
{
    for (size_t i = 0; i < count; i++) {
        struct gpu_choice choice = choices[i];
        struct matmul_tile *tile = &choice.method.tile;
        *tile = tuned_tile(&problem->tuning, *tile);
        if (!sums_fit(problem, &choices[i].method.tile) ||
            !gpu_method_fits(problem, &choice.method))
            continue;
        for (int64_t parts = 1; parts <= MAX_PARTS; parts += divide_up(parts, 3)) {
            struct matmul_shape shape = shape_of(problem, tile->m, tile->n, tile->k,
                                                 tuned(problem->tuning.matmul_parts, (int)parts));
            double cycles = gpu_cycles(problem, &choice, &shape);
            if (cycles < *least_cycles) {
                *least_cycles = cycles;
                *plan = (struct matmul_plan){choice.method, shape};
            }
        }
    }
}

/* Leaves the plan as it is if no tile fits the device. */
static void plan_tiles(const struct problem *problem, const struct step *step, bool portable,
                       struct matmul_plan *plan)
{
    double cycles = INFINITY;
    consider(problem, portable_choices, ARRAY_LEN(portable_choices), plan, &cycles);
    const struct source source = {step, problem->facts, problem->tuning};
    if (portable || !source_has_ptx(&source, MMA_CAPABILITY))
        return;
    enum type type = matmul_type(step);
    if (type == TYPE_F16 || type == TYPE_BF16)
        consider(problem, half_choices, ARRAY_LEN(half_choices), plan, &cycles);
    else if (type == TYPE_F32 && step->params[0] == PRECISION_TF32)
        consider(problem, tf32_choices, ARRAY_LEN(tf32_choices), plan, &cycles);
}

/* Cuts a side into `count` even pieces or more, each a multiple of `granule` up to `most`. */
static int64_t cpu_piece(int64_t side, int64_t count, int granule, int most)
{
    return round_up(divide_up(side, MAX(count, divide_up(side, most))), granule);
}

/* Takes the largest tiles, which pack the least, that keep the threads evenly busy. */
static struct matmul_shape cpu_shape(const struct problem *problem, const struct matmul_tile *tile)
{
    int64_t threads = problem->facts->compute_units;
    for (int64_t down = 1, across = 1, parts = tuned(problem->tuning.matmul_parts, 1);;) {
        int64_t m = cpu_piece(problem->m, down, tile->item_m, tile->m);
        int64_t n = cpu_piece(problem->n, across, tile->item_n, tile->n);
        struct matmul_shape shape = shape_of(problem, m, n, tile->k, parts);
        bool is_even = 8 * shape.tiles >= 7 * round_up(shape.tiles, threads);
        if (is_even || m * n * shape.part_length < 2 * CPU_LEAST_TILE_WORK || parts == MAX_PARTS)
            return shape;
        if (MAX(m, n) <= 4 * MAX(tile->item_m, tile->item_n))
            parts++;
        else if (m > n)
            down = MAX(down, shape.tiles_down) + 1;
        else
            across = MAX(across, shape.tiles_across) + 1;
    }
}

/* Two vectors wide, and as tall as leaves a few registers: AVX-512 has 32, and the others 16. */
static void plan_blocks(const struct problem *problem, struct matmul_plan *plan)
{
    int vector_bytes = problem->facts->float_vector_width >= 16  ? 64
                       : problem->facts->float_vector_width >= 8 ? 32
                                                                 : 16;
    int run = vector_bytes / problem->sum_bytes;
    struct matmul_tile tile = {CPU_TILE_M, CPU_TILE_N, CPU_TILE_K, vector_bytes == 64 ? 12 : 6,
                               2 * run};
    plan->method = (struct matmul_method){MATMUL_BLOCKS, tile, run, run};
    plan->shape = cpu_shape(problem, &tile);
}

/* Whether nearly all of any tile would be padding. */
static bool is_too_small_to_tile(const struct problem *problem)
{
    int64_t elements = problem->m * problem->n;
    if (problem->k < VERY_SHORT_K)
        return problem->k == 0 || MIN(problem->m, problem->n) < NARROW_SIDE;
    if (problem->k <= SHORT_K)
        return elements <= SMALL_PRODUCT;
    return elements <= TINY_PRODUCT && problem->batches * elements >= MANY_ELEMENTS;
}

/* Runs lie along k unless a load that varies with k is contiguous along the side's own axis. */
static bool runs_along_k(const struct step *step, enum matmul_side side)
{
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        if (in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) == STRIDE_OTHER &&
            stride_class(step, in->ref, step->rank - 3 + (int)side) == STRIDE_ONE)
            return false;
    return true;
}

struct matmul_plan matmul_plan_of(const struct opencl_facts *facts, const struct step *step,
                                  bool portable)
{
    struct problem problem = problem_of(facts, step);
    const struct matmul_plan direct = {{MATMUL_DIRECT, .run = 2, .sum_run = 2},
                                       {.batches = problem.batches, .parts = 1}};
    if (is_too_small_to_tile(&problem))
        return direct;
    struct matmul_plan plan = direct;
    if (problem.tuning.group_size == 1)
        plan_blocks(&problem, &plan);
    else
        plan_tiles(&problem, step, portable, &plan);
    plan.method.along_k[MATMUL_LEFT] = runs_along_k(step, MATMUL_LEFT);
    plan.method.along_k[MATMUL_RIGHT] = runs_along_k(step, MATMUL_RIGHT);
    return plan.shape.tiles <= INT32_MAX ? plan : direct; /* kernels number tiles in 32 bits */
}
