/* Builds and launches kernels/general/interpreter.cl, which is also the general way of STEP_MAP. */
#include "device/opencl/general/interpreter.h"

#include <stdlib.h>

#include "device/opencl/codegen/vectors.h"
#include "device/opencl/general/assemble.h"
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/capped.h"

enum {
    /* Small, so that the registers of several work-groups fit one compute unit. */
    MOST_GROUP = 128,
    WARP = 32,
    GPU_POINTS = 4,
    SERIAL_POINTS = 64,
};

/* Rough rates of one compute unit, in the units of op_cost. */
static const double GPU_COST_PER_NS = 4, CPU_COST_PER_NS = 0.7;

static int group_size(const struct tuning *tuning)
{
    return MIN(tuning->group_size, MOST_GROUP);
}

static int item_points(const struct tuning *tuning)
{
    return tuning->group_size == 1 ? SERIAL_POINTS : GPU_POINTS;
}

static void write_program(struct source *source, const void *repertoire)
{
    source_set_program(source, "general/interpreter.cl");
    source_define(source, "GROUP", group_size(&source->tuning));
    source_define(source, "POINTS", item_points(&source->tuning));
    text_printf(&source->text, "#define EACH_ARRAY(DO)");
    for (int i = 0; i < INTERPRETER_ARRAYS; i++)
        text_printf(&source->text, " DO(%d)", i);
    text_printf(&source->text, "\n");
    routines_write(source, *(const enum repertoire *)repertoire);
}

static enum status get_program(struct launch *launch, enum repertoire repertoire,
                               struct compiled_program **program)
{
    static const struct generator generator = {sizeof(repertoire), NULL, write_program};
    /* What the program is generated for: 64-bit indices, and f64 even if that is a softfloat. */
    const struct step any_map = {
        .kind = STEP_MAP,
        .rank = 1,
        .row_rank = 1,
        .dims = {INT64_MAX},
        .n_slots = 1,
        .slots = &(const struct slot){TYPE_F64},
        .id = synthetic_new_id(),
    };
    const struct step *own = launch->step;
    struct prepared *chosen = NULL;
    const struct prepared *prepared = NULL;
    launch->step = &any_map;
    enum status status = generator_choose(launch, &generator, &chosen);
    if (status == OK) {
        generator_change_method(&generator, chosen, &repertoire);
        status = generator_prepare(launch, &generator, &prepared);
    }
    launch->step = own;
    TRY(status);
    *program = prepared->program;
    return OK;
}

/* An odd pitch puts the same word of neighbouring items in different banks. */
static struct interpreter_shape shape_of(const struct launch *launch, const struct tuning *tuning,
                                         const struct assembly *assembly, int64_t n_points)
{
    struct interpreter_shape shape = {assembly->n_words, n_points};
    int64_t room_bytes = (int64_t)launch->facts->local_memory_bytes - DRIVER_LOCAL_BYTES;
    shape.pitch = assembly->n_registers * item_points(tuning) | 1;
    shape.lanes = MIN(group_size(tuning), room_bytes / (shape.pitch * (long)sizeof(uint64_t)));
    if (shape.lanes > WARP)
        shape.lanes -= shape.lanes % WARP;
    int64_t groups = (int64_t)launch->facts->compute_units * tuning->groups_per_unit;
    int64_t least = divide_up(tuning->group_points, assembly->cost);
    shape.share = round_up(MAX(divide_up(shape.n_points, groups), least),
                           MAX(shape.lanes, 1) * item_points(tuning));
    return shape;
}

static enum status run_assembly(struct launch *launch, const struct assembly *assembly,
                                int64_t n_points)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct interpreter_shape shape = shape_of(launch, &tuning, assembly, n_points);
    if (shape.lanes == 0)
        return general_decline(launch);
    double rate = launch->facts->is_gpu ? GPU_COST_PER_NS : CPU_COST_PER_NS;
    rate *= (double)launch->facts->compute_units * (double)shape.lanes / group_size(&tuning);
    general_add_cost(launch, (double)shape.n_points * assembly->cost / rate);

    struct compiled_program *program = NULL;
    cl_mem code;
    TRY(get_program(launch, assembly->repertoire, &program));
    TRY(arguments_upload(launch, program, assembly->words, (size_t)assembly->n_words, &code));
    struct kernel_call call = kernel_call_begin(launch, program, "interpret");
    for (int i = 0; i < INTERPRETER_ARRAYS; i++)
        kernel_call_memory(&call, assembly->arrays[i]);
    kernel_call_memory(&call, launch->status_word);
    kernel_call_memory(&call, code);
    kernel_call_bytes(&call, &shape, sizeof(shape));
    kernel_call_local(&call, (size_t)(shape.lanes * shape.pitch) * sizeof(uint64_t));
    return kernel_call_enqueue(&call, (size_t)divide_up(shape.n_points, shape.share),
                               (size_t)group_size(&tuning));
}

enum status interpreter_run(struct launch *launch)
{
    if (launch->step->n_stores == 0 || step_rows(launch->step) == 0)
        return OK;
    struct assembly assembly = {0};
    enum status status = assemble(launch, &assembly);
    if (status == OK)
        status = run_assembly(launch, &assembly, step_rows(launch->step));
    free(assembly.words);
    return status;
}

static enum status request_programs(struct launch *launch)
{
    struct assembly any = {(uint64_t[]){0}, .n_words = 1, .n_registers = 1, .cost = 1};
    enum repertoire last = launch->facts->has_fp64 ? REPERTOIRE_F64_MATH : REPERTOIRE_F32_MATH;
    for (; any.repertoire <= last; any.repertoire++)
        TRY(run_assembly(launch, &any, 1));
    return OK;
}

const struct general_launcher general_map = {interpreter_run, request_programs};
