/* Chooses a matrix product's kernel and tile, and how many parts k is cut into, so that every
 * compute unit has work whatever the shape. A choice changes speed and the order of a float sum,
 * and nothing else. */
#include "device/opencl/steps/matmul/conv.h"
#include "device/opencl/steps/matmul/matmul_problem.h"
#include "kernels/matmul/shape.h"

enum {
    VERY_SHORT_K = 16,
    NARROW_SIDE = 32,
    SHORT_K = 32,
    SMALL_PRODUCT = 256,
    TINY_PRODUCT = 16,
    MANY_ELEMENTS = 4096,

    CPU_TILE_M_GRANULE = 48,       /* a multiple of every item's rows and of every vector width */
    CPU_LEAST_TILE_WORK = 1 << 20, /* multiplications */
};

/* Vectors lie along k unless a load that varies with k is contiguous along the side's own axis. */
static bool vectors_along_k(const struct step *step, enum matmul_side side)
{
    if (side == MATMUL_LEFT && step->params.windows.rank)
        return true;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        if (in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) == STRIDE_OTHER &&
            stride_class(step, in->ref, step->rank - 3 + (int)side) == STRIDE_ONE)
            return false;
    return true;
}

bool matmul_batch_stride(const struct step *step, const struct access *access, int64_t *stride)
{
    int64_t batches = 1;
    *stride = 0;
    for (int axis = step->rank - 4; axis >= 0; axis--) {
        if (batches == 1 && step->dims[axis] > 1)
            *stride = access->strides[axis];
        else if (step->dims[axis] > 1 && access->strides[axis] != *stride * batches)
            return false;
        batches *= step->dims[axis];
    }
    return true;
}

static struct matmul_problem problem_of(const struct opencl_facts *facts, const struct step *step)
{
    const int64_t *sides = &step->dims[step->rank - 3];
    return (struct matmul_problem){
        .step = step,
        .facts = facts,
        .tuning = tuning_of(facts),
        .batches = step_rows(step) / (sides[0] * sides[1]),
        .m = sides[0],
        .n = sides[1],
        .k = sides[2],
        .sum_bytes = (int)type_size(matmul_sum_type(step)),
        .along_k = {vectors_along_k(step, MATMUL_LEFT), vectors_along_k(step, MATMUL_RIGHT)},
    };
}

/* Cuts a side into `count` even pieces or more, each a multiple of `granule` up to `most`. */
static int64_t cpu_piece(int64_t side, int64_t count, int granule, int most)
{
    return round_up(divide_up(side, MAX(count, divide_up(side, most))), granule);
}

/* Takes the largest tiles, which pack the least, that keep the threads evenly busy. */
static struct matmul_shape cpu_shape(const struct matmul_problem *problem,
                                     const struct matmul_tile *tile)
{
    int64_t threads = problem->facts->compute_units;
    for (int64_t down = 1, across = 1, parts = MAX(problem->tuning.matmul_parts, 1);;) {
        int64_t m = cpu_piece(problem->m, down, tile->item_m, tile->m);
        int64_t n = cpu_piece(problem->n, across, tile->item_n, tile->n);
        struct matmul_shape shape = matmul_shape_of(problem, m, n, tile->k, parts);
        bool is_even = 8 * shape.tiles >= 7 * round_up(shape.tiles, threads);
        if (is_even || m * n * shape.part_length < 2 * CPU_LEAST_TILE_WORK ||
            parts == MATMUL_MAX_PARTS)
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
static void plan_blocks(const struct matmul_problem *problem, struct matmul_plan *plan)
{
    int vector_bytes = problem->facts->float_vector_width >= 16  ? 64
                       : problem->facts->float_vector_width >= 8 ? 32
                                                                 : 16;
    int width = vector_bytes / problem->sum_bytes;
    struct matmul_tile tile = {
        .m = (int)round_up(problem->tuning.block_m, CPU_TILE_M_GRANULE),
        .n = (int)round_up(problem->tuning.block_n, 2 * (int64_t)width),
        .k = (int)round_up(problem->tuning.block_k, width),
        .item_m = vector_bytes == 64 ? 12 : 6,
        .item_n = 2 * width,
    };
    plan->method =
        (struct matmul_method){MATMUL_BLOCKS,
                               tile,
                               width,
                               width,
                               {problem->along_k[MATMUL_LEFT], problem->along_k[MATMUL_RIGHT]}};
    plan->shape = cpu_shape(problem, &tile);
}

/* Whether nearly all of any tile would be padding. */
static bool is_too_small_to_tile(const struct matmul_problem *problem)
{
    int64_t elements = problem->m * problem->n;
    if (problem->k < VERY_SHORT_K)
        return problem->k == 0 || MIN(problem->m, problem->n) < NARROW_SIDE;
    if (problem->k <= SHORT_K)
        return elements <= SMALL_PRODUCT;
    return elements <= TINY_PRODUCT && problem->batches * elements >= MANY_ELEMENTS;
}

static struct matmul_plan direct_plan(const struct matmul_problem *problem)
{
    return (struct matmul_plan){{MATMUL_DIRECT, .operand_width = 2, .sum_width = 2},
                                {.batches = problem->batches, .parts = 1}};
}

static struct matmul_plan plan_product(struct matmul_problem problem, enum matmul_kernel best)
{
    const struct matmul_plan direct = direct_plan(&problem);
    if (is_too_small_to_tile(&problem))
        return direct;
    struct matmul_plan plan = direct;
    if (problem.tuning.group_size == 1)
        plan_blocks(&problem, &plan);
    else
        matmul_plan_for_gpu(&problem, best, &plan);
    plan.method.in_parts = plan.shape.parts > 1;
    return plan.shape.tiles <= INT32_MAX ? plan : direct; /* kernels number tiles in 32 bits */
}

struct matmul_plan matmul_plan_of(const struct opencl_facts *facts, const struct step *step,
                                  enum matmul_kernel best)
{
    const struct matmul_problem problem = problem_of(facts, step);
    if (!step->params.windows.rank)
        return plan_product(problem, best);
    struct matmul_plan plan;
    if (!conv_plan(&problem, best, &plan) || plan.shape.tiles > INT32_MAX)
        plan = plan_product(problem, MIN(best, MATMUL_RING));
    plan.method.conv.rank = (int)step->params.windows.rank;
    return plan;
}

bool matmul_plan_like(const struct opencl_facts *facts, const struct step *step,
                      const struct matmul_plan *model, struct matmul_plan *plan)
{
    const struct matmul_problem problem = problem_of(facts, step);
    *plan = direct_plan(&problem);
    if (model->method.kernel == MATMUL_DIRECT)
        return true;
    if (problem.tuning.group_size == 1)
        plan_blocks(&problem, plan);
    else
        matmul_plan_like_for_gpu(&problem, &model->method, plan);
    struct matmul_shape *shape = &plan->shape;
    shape->parts = model->shape.parts;
    shape->part_length = model->shape.part_length;
    shape->tiles = shape->parts * shape->batches * shape->tiles_down * shape->tiles_across;
    plan->method.in_parts = true;
    return plan->method.kernel == model->method.kernel && shape->tiles <= INT32_MAX;
}
