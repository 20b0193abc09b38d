/* The general way of STEP_MATMUL: operands in lines along k, a product that adds in the order of
 * the step's fused program, and then the stores. */
#include "device/opencl/steps/matmul/matmul.h"

#include <string.h>

#include "device/opencl/codegen/vectors.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"

/* The axes of a plain product. */
enum {
    BATCH_AXIS,
    M_AXIS,
    N_AXIS,
    K_AXIS,
    PLAIN_RANK,
};

enum {
    /* Lines in scratch start at multiples of this many elements, so that TMA can read them. */
    LINE_STEP = 8,
};

/* Rough rates of one compute unit, in products. Integers are multiplied as in MATMUL_DIRECT. */
static const double PRODUCTS_PER_NS[] = {
    [MATMUL_DIRECT] = 2,  [MATMUL_BLOCKS] = 32, [MATMUL_TILES] = 32,
    [MATMUL_CORES] = 256, [MATMUL_RING] = 64,   [MATMUL_WARPGROUPS] = 2048,
};

/* Batches of contiguous lines. Neither stride is 0 or 1, which would shape the program. */
struct lines {
    struct plain_array array;
    int64_t line_stride, batch_stride;
};

struct product {
    struct synthetic plain;
    struct matmul_plan plan;
    struct lines sums;
};

static struct lines lines_of(int64_t count, int64_t length, int step)
{
    int64_t stride = round_up(MAX(length, 1), step);
    return (struct lines){.line_stride = stride, .batch_stride = count * stride};
}

/* Where a step, whose batches may have several axes, finds lines that are numbered by `line_axis`
 * and run along `axis`. */
static struct access access_of_lines(const struct step *step, const struct lines *lines,
                                     int line_axis, int axis)
{
    struct access access = {0};
    int64_t stride = lines->batch_stride;
    for (int batch_axis = step->rank - PLAIN_RANK; batch_axis >= 0; batch_axis--) {
        access.strides[batch_axis] = stride;
        stride *= step->dims[batch_axis];
    }
    access.strides[step->rank - PLAIN_RANK + line_axis] = lines->line_stride;
    access.strides[step->rank - PLAIN_RANK + axis] = 1;
    return access;
}

static bool find_in_place(const struct launch *launch, const int64_t *dims, enum matmul_side side,
                          enum type type, struct lines *lines)
{
    const struct step *step = launch->step;
    const struct instr *input = &step->code[step->fused_inputs[side]];
    if (input->kind != INSTR_LOAD || input->type != type)
        return false;
    const struct access *access = &step->accesses[input->ref];
    const struct bound_slot *slot = &launch->slots[input->slot];
    *lines = (struct lines){{slot->memory, slot->offset + access->offset, type},
                            access->strides[step->rank - 3 + (int)side]};
    if (!matmul_batch_stride(step, access, &lines->batch_stride))
        return false;
    if (dims[BATCH_AXIS] == 1)
        lines->batch_stride = dims[M_AXIS + side] * lines->line_stride;
    return access->strides[step->rank - 1] == 1 && lines->line_stride > 1 &&
           lines->batch_stride > 1;
}

static enum status make_operand(struct launch *launch, const int64_t *dims, enum matmul_side side,
                                enum type type, struct lines *lines)
{
    const struct step *step = launch->step;
    if (find_in_place(launch, dims, side, type, lines))
        return OK;
    *lines = lines_of(dims[M_AXIS + side], dims[K_AXIS], LINE_STEP);
    TRY(plain_scratch(launch, type, dims[BATCH_AXIS] * lines->batch_stride, &lines->array));
    struct synthetic map;
    synthetic_derive(&map, launch);
    map.step.dims[step->rank - 2 - (int)side] = 1;
    synthetic_store(&map, synthetic_cast(&map, step->fused_inputs[side], type), lines->array,
                    access_of_lines(step, lines, M_AXIS + (int)side, K_AXIS), false);
    return synthetic_interpret(&map);
}

static void product_begin(struct product *product, struct launch *launch, const int64_t *dims,
                          const struct lines *operands, enum precision precision)
{
    struct synthetic *plain = &product->plain;
    synthetic_begin(plain, launch, STEP_MATMUL, PLAIN_RANK, K_AXIS, dims);
    plain->step.params.matmul.precision = precision;
    for (int side = MATMUL_LEFT; side <= MATMUL_RIGHT; side++) {
        struct access access =
            access_of_lines(&plain->step, &operands[side], M_AXIS + side, K_AXIS);
        synthetic_fused_input(plain, synthetic_load(plain, operands[side].array, access));
    }
    synthetic_accumulator(plain, (struct accumulator){REDUCE_SUM, NO_INSTR, NO_INSTR});
}

static enum status run_plan(struct launch *launch)
{
    const struct product *product = CONTAINER_OF(launch->step, struct product, plain.step);
    return matmul_run_plan(launch, &product->plan, product->sums.array.memory);
}

/* A tiled program always writes its sums as parts. One part is the answer as it stands, and
 * several are joined by the step's store. */
static enum status product_run(struct product *product)
{
    static const struct launcher launcher = {run_plan};
    struct synthetic *plain = &product->plain;
    const int64_t *dims = plain->step.dims;
    const enum type type = matmul_type(&plain->step);
    const bool stores = !product->plan.method.in_parts || product->plan.shape.parts > 1;
    struct lines *sums = &product->sums;
    *sums = lines_of(dims[M_AXIS], dims[N_AXIS], product->plan.method.sum_width);
    TRY(plain_scratch(plain->launch, stores ? type : matmul_sum_type(&plain->step),
                      dims[BATCH_AXIS] * sums->batch_stride, &sums->array));
    synthetic_store(plain, synthetic_result(plain, type, 0),
                    (struct plain_array){stores ? sums->array.memory : NULL, .type = type},
                    access_of_lines(&plain->step, sums, M_AXIS, N_AXIS), true);
    return synthetic_run(plain, &launcher);
}

/* Makes the map's last instruction its first, and each INSTR_RESULT a cast of that. */
static void give_last_as_result(struct synthetic *map)
{
    struct instr *code = map->code;
    const struct instr last = code[map->step.n_code - 1];
    memmove(code + 1, code, (size_t)(map->step.n_code - 1) * sizeof(*code));
    code[0] = last;
    for (struct instr *in = code + 1; in < code + map->step.n_code; in++) {
        for (size_t i = 0; i < ARRAY_LEN(in->args); i++)
            in->args[i] += in->args[i] != NO_INSTR;
        if (in->kind == INSTR_RESULT)
            *in = (struct instr){INSTR_OP, OP_CAST, in->type, {0, NO_INSTR, NO_INSTR}};
    }
    for (int i = 0; i < map->step.n_stores; i++)
        map->stores[i].value++;
}

static enum status make_stores(struct launch *launch, const struct lines *sums)
{
    const struct access access = access_of_lines(launch->step, sums, M_AXIS, N_AXIS);
    struct synthetic map;
    synthetic_derive(&map, launch);
    synthetic_drop_row_axes(&map);
    synthetic_keep_stores(&map, true);
    if (sums->array.type == matmul_type(launch->step)) {
        synthetic_give_result(&map, 0, sums->array, access);
    } else {
        synthetic_load(&map, sums->array, access);
        give_last_as_result(&map);
    }
    return synthetic_interpret(&map);
}

static enum status multiply(struct launch *launch, const struct matmul_plan *fused, enum type type,
                            struct lines *sums)
{
    const struct step *step = launch->step;
    const int64_t *sides = &step->dims[step->rank - 3];
    const int64_t dims[] = {step_rows(step) / sides[0] / sides[1], sides[0], sides[1], sides[2]};
    struct lines operands[2];
    TRY(make_operand(launch, dims, MATMUL_LEFT, type, &operands[MATMUL_LEFT]));
    TRY(make_operand(launch, dims, MATMUL_RIGHT, type, &operands[MATMUL_RIGHT]));
    struct product product;
    product_begin(&product, launch, dims, operands, step->params.matmul.precision);
    if (!matmul_plan_like(launch->facts, &product.plain.step, fused, &product.plan))
        return general_decline(launch);
    TRY(product_run(&product));
    *sums = product.sums;
    return OK;
}

/* The order of an integer sum changes nothing. A program for tensor cores that does not build has
 * no stand-in with the same bits, so the step then waits for whatever its fused tier can build. */
static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    struct matmul_plan fused = {{MATMUL_DIRECT}};
    enum type type = TYPE_U64;
    if (type_is_float(matmul_type(step))) {
        fused = matmul_plan_of(launch->facts, step, MATMUL_WARPGROUPS);
        type = matmul_on_cores(&fused.method) ? matmul_type(step) : matmul_sum_type(step);
    }
    general_add_cost(launch, (double)step_rows(step) * (double)step_row_length(step) /
                                 PRODUCTS_PER_NS[fused.method.kernel] /
                                 launch->facts->compute_units);
    struct lines sums = {0};
    enum status status = multiply(launch, &fused, type, &sums);
    if (status == E_COMPILE && matmul_on_cores(&fused.method)) {
        error_clear(launch->err);
        return general_decline(launch);
    }
    TRY(status);
    return make_stores(launch, &sums);
}

static const struct product_sample {
    enum matmul_kernel kernel;
    enum type type;
    bool is_sliced;
} samples[] = {
    {MATMUL_DIRECT, TYPE_F32},      {MATMUL_DIRECT, TYPE_F64},      {MATMUL_DIRECT, TYPE_U64},
    {MATMUL_BLOCKS, TYPE_F32},      {MATMUL_BLOCKS, TYPE_F64},      {MATMUL_TILES, TYPE_F32},
    {MATMUL_TILES, TYPE_F32, true}, {MATMUL_TILES, TYPE_F64},       {MATMUL_TILES, TYPE_F64, true},
    {MATMUL_CORES, TYPE_F16},       {MATMUL_CORES, TYPE_BF16},      {MATMUL_CORES, TYPE_F32},
    {MATMUL_RING, TYPE_F16, true},  {MATMUL_RING, TYPE_BF16, true}, {MATMUL_WARPGROUPS, TYPE_F16},
    {MATMUL_WARPGROUPS, TYPE_BF16}, {MATMUL_WARPGROUPS, TYPE_F32},
};

/* Two parts, and operands that TMA cannot read in place, take every kernel of the program. */
static enum status request_program(struct launch *launch, const struct product_sample *sample)
{
    const struct lines operand = {{.type = sample->type}, 3, 9};
    const struct matmul_plan like = {{sample->kernel, {.is_sliced = sample->is_sliced}},
                                     {.parts = 2, .part_length = 1}};
    struct product product;
    product_begin(&product, launch, (const int64_t[]){1, 2, 2, 2},
                  (const struct lines[]){operand, operand}, PRECISION_TF32);
    if ((sample->type == TYPE_F64 && !launch->facts->has_fp64) ||
        !matmul_plan_like(launch->facts, &product.plain.step, &like, &product.plan))
        return OK;
    enum status status = product_run(&product);
    if (status != E_COMPILE || !matmul_on_cores(&like.method))
        return status;
    error_clear(launch->err);
    return OK;
}

static enum status request_programs(struct launch *launch)
{
    for (size_t i = 0; i < ARRAY_LEN(samples); i++)
        TRY(request_program(launch, &samples[i]));
    return OK;
}

const struct general_launcher general_matmul = {run, request_programs};
