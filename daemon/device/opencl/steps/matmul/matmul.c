/* Launches STEP_MATMUL or STEP_SCREEN: one kernel, and a second to join the parts where k was cut.
 */
#include "device/opencl/steps/matmul/matmul.h"

#include <string.h>

#include "base/log.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/matmul/conv.h"

enum {
    ELEMENT_GROUP = 64 /* for the kernels that have a work-item for each element */
};

struct memo {
    bool is_planned;
    struct matmul_plan plan;
    struct compiled_program *program; /* of the plan's method */
};

/* Where vectors must be aligned, none may cross an edge either: the kernels do not check. */
static bool moves_whole_vectors(const struct launch *launch, const struct matmul_method *method,
                                enum matmul_side side)
{
    struct tuning tuning = tuning_of(launch->facts);
    int axis = matmul_vector_axis(launch->step, method, side);
    if (method->kernel == MATMUL_WARPGROUPS && side != MATMUL_RESULT)
        return false;
    int width = side == MATMUL_RESULT ? method->sum_width : method->operand_width;
    bool is_ragged = launch->step->dims[axis] % width != 0;
    if (is_ragged && (tuning.aligned_vectors || method->kernel != MATMUL_BLOCKS))
        return false;
    return method->kernel != MATMUL_DIRECT && vectors_fit(launch, &tuning, axis, width);
}

static enum status program_of(struct launch *launch, const struct matmul_method *method,
                              struct compiled_program **program)
{
    const struct generator generator = {
        .method_bytes = sizeof(*method),
        .write = matmul_write,
        .edit_binary = method->kernel == MATMUL_WARPGROUPS ? matmul_retarget : NULL,
    };
    return generator_program(launch, &generator, method, program);
}

/* Alignment depends on where this launch's operands start, so it is checked every time. */
static enum status find_program(struct launch *launch, struct memo *memo)
{
    struct matmul_method method = memo->plan.method;
    method.screen_adds = (int)launch->step->params.screen.adds;
    for (enum matmul_side side = MATMUL_LEFT; side <= MATMUL_RESULT; side++)
        method.in_vectors[side] = moves_whole_vectors(launch, &method, side);
    if (method.conv.rank)
        conv_choose_vectors(launch, &method);
    if (memo->program && memcmp(&method, &memo->plan.method, sizeof(method)) == 0)
        return OK;
    struct compiled_program *program;
    TRY(program_of(launch, &method, &program));
    memo->plan.method = method;
    memo->program = program;
    return OK;
}

static enum status prepare(struct launch *launch, struct memo *memo)
{
    if (!memo->is_planned)
        *memo = (struct memo){true, matmul_plan_of(launch->facts, launch->step, MATMUL_WARPGROUPS)};
    for (;;) {
        enum status status = find_program(launch, memo);
        if (status != E_COMPILE || !matmul_on_cores(&memo->plan.method))
            return status;
        log_warning("multiplying with a slower kernel, as one for tensor cores does not build: %s",
                    error_message(launch->err));
        error_clear(launch->err);
        enum matmul_kernel best = memo->plan.method.kernel - 1;
        *memo = (struct memo){true, matmul_plan_of(launch->facts, launch->step, best)};
    }
}

static enum status scratch_sums(struct launch *launch, int64_t count, cl_mem *memory)
{
    return launch_scratch(launch, (uint64_t)count * type_size(matmul_sum_type(launch->step)),
                          memory);
}

static struct kernel_call matmul_call(struct launch *launch, const struct memo *memo,
                                      const char *kernel, cl_mem partials)
{
    struct kernel_call call = step_call(launch, memo->program, kernel);
    kernel_call_bytes(&call, &memo->plan.shape, sizeof(memo->plan.shape));
    kernel_call_memory(&call, partials);
    return call;
}

static enum status enqueue_for_elements(struct kernel_call *call)
{
    size_t items = MAX(1, MIN(ELEMENT_GROUP, call->max_group_size));
    return kernel_call_enqueue(call, divide_up(step_rows(call->launch->step), (int64_t)items),
                               items);
}

static enum status enqueue_for_threads(struct kernel_call *call, const struct matmul_plan *plan)
{
    int64_t threads = MIN(plan->shape.tiles, call->launch->facts->compute_units);
    cl_mem workspaces;
    TRY(scratch_sums(call->launch, threads * matmul_workspace(&plan->method), &workspaces));
    kernel_call_memory(call, workspaces);
    return kernel_call_enqueue(call, threads, 1);
}

static enum status multiply(struct launch *launch, const struct memo *memo, cl_mem partials)
{
    const struct matmul_plan *plan = &memo->plan;
    struct kernel_call call = matmul_call(launch, memo, "matmul", partials);
    if (plan->method.conv.kernel != CONV_AS_MATMUL)
        return conv_enqueue(&call, plan);
    if (plan->method.kernel == MATMUL_DIRECT)
        return enqueue_for_elements(&call);
    if (plan->method.kernel == MATMUL_BLOCKS)
        return enqueue_for_threads(&call, plan);
    if (plan->method.kernel == MATMUL_WARPGROUPS)
        return matmul_enqueue_warpgroups(&call, memo->program, plan);
    return kernel_call_enqueue(&call, plan->shape.tiles, matmul_tile_items(&plan->method.tile));
}

static enum status multiply_in_parts(struct launch *launch, const struct memo *memo)
{
    int64_t n = launch->step->dims[launch->step->rank - 2];
    int64_t part_sums = step_rows(launch->step) / n * round_up(n, memo->plan.method.sum_width);
    cl_mem partials;
    TRY(scratch_sums(launch, memo->plan.shape.parts * part_sums, &partials));
    TRY(multiply(launch, memo, partials));
    struct kernel_call join = matmul_call(launch, memo, "matmul_join", partials);
    return enqueue_for_elements(&join);
}

/* For the kernels that raise them by atomic operations. */
static enum status clear_maxima(struct launch *launch, const struct matmul_method *method)
{
    if (method->kernel == MATMUL_WARPGROUPS && !method->in_parts)
        return OK;
    const int slot = launch->step->whole_arrays[1];
    return launch_fill(launch, launch->slots[slot].memory,
                       (uint64_t)launch->slots[slot].offset * sizeof(float),
                       (uint64_t)launch->step->slots[slot].count * sizeof(float), UINT8_MAX);
}

static enum status run(struct launch *launch)
{
    struct memo *memo = launch_memo(launch, sizeof(*memo));
    if (!memo)
        return E_MEMORY;
    TRY(prepare(launch, memo));
    if (launch->step->kind == STEP_SCREEN)
        TRY(clear_maxima(launch, &memo->plan.method));
    return memo->plan.shape.parts > 1 ? multiply_in_parts(launch, memo)
                                      : multiply(launch, memo, NULL);
}

enum status matmul_run_plan(struct launch *launch, const struct matmul_plan *plan, cl_mem only_part)
{
    struct memo memo = {true, *plan};
    TRY(program_of(launch, &plan->method, &memo.program));
    if (plan->shape.parts > 1)
        return multiply_in_parts(launch, &memo);
    return multiply(launch, &memo, plan->method.in_parts ? only_part : NULL);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct matmul_plan plan = matmul_plan_of(facts, step, MATMUL_WARPGROUPS);
    if (plan.method.conv.rank)
        text_printf(out, "convolution, ");
    if (plan.method.conv.kernel == CONV_DEPTHWISE)
        text_printf(out, "depthwise");
    else if (plan.shape.tile_m == 0)
        text_printf(out, "an item for each element");
    else
        text_printf(out, "tiles of %ld x %ld", plan.shape.tile_m, plan.shape.tile_n);
    if (matmul_on_cores(&plan.method))
        text_printf(out, " on tensor cores (%s)",
                    plan.method.kernel == MATMUL_WARPGROUPS ? "wgmma" : "mma");
    if (plan.shape.parts > 1)
        text_printf(out, ", k in %ld parts", plan.shape.parts);
}

const struct launcher matmul_launcher = {run, describe};
