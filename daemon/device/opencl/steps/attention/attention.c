/* Launches STEP_ATTENTION: one kernel, with a work-group for each tile of rows. */
#include "device/opencl/steps/attention/attention.h"

#include <string.h>

#include "base/log.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/matmul/matmul.h"
#include "ops/attention.h"

enum {
    VECTOR_ELEMENTS = 8, /* that the tensor cores' kernel copies at once */
    CPU_BLOCKS = 8,      /* over which a CPU spreads the cost of widening a tile */
    GPU_ROWS = 128,
    GPU_COLUMNS = 64, /* with the deepest queries, these fill a work-item's registers */
};

struct attention_memo {
    unsigned n_failed; /* of the best kernels, which did not build */
    struct attention_method method;
    struct compiled_program *program;
};

static int depth_class(const struct attention_shape *shape, int least)
{
    int depth = least;
    while (depth < MAX(shape->depth, shape->value_depth))
        depth *= 2;
    return depth;
}

static struct attention_method rows_method(const struct opencl_facts *facts,
                                           const struct attention_shape *shape, enum type type)
{
    const int group_size = tuning_of(facts).group_size, depth = depth_class(shape, 32);
    struct attention_method method = {ATTENTION_ROWS, type, depth, .tile_keys = 32};
    const bool is_serial = group_size == 1;
    const int lanes = facts->float_vector_width >= 16 ? 16 : 8;
    method.items = MIN(group_size, GPU_ROWS);
    method.block_rows = is_serial ? lanes : 1;
    method.tile_rows = is_serial ? CPU_BLOCKS * lanes : method.items;
    method.columns = is_serial ? depth : MIN(depth, GPU_COLUMNS);
    return method;
}

/* Only Hopper is known to give a kernel more than 48 KiB of local memory. */
static struct attention_method cores_method(const struct opencl_facts *facts,
                                            const struct attention_shape *shape, enum type type,
                                            enum attention_kernel kernel)
{
    const struct tuning tuning = tuning_of(facts);
    const int depth = depth_class(shape, 64);
    struct attention_method method = {kernel,
                                      type,
                                      depth,
                                      .columns = depth,
                                      .has_bias = shape->has_bias,
                                      .has_bias_by_row =
                                          shape->layouts[ATTENTION_BIAS].line_stride != 0};
    if (kernel == ATTENTION_WARPGROUPS) {
        method.tile_rows = tuning.attention_rows ? MAX(tuning.attention_rows, 64) : depth;
        method.tile_keys = tuning.attention_keys ? MAX(tuning.attention_keys, 64) : depth;
        method.stages = tuning.attention_stages ? MAX(tuning.attention_stages, 2) : 3;
        /* Smaller tiles leave a compute unit the registers for further work-groups instead. */
        method.is_staggered = tuning.attention_stagger && method.stages > 2 &&
                              method.tile_rows > 64 && method.tile_keys > 64;
    } else {
        method.tile_rows = 64;
        method.tile_keys = 4096 / depth;
        method.stages = 2;
    }
    method.items = 2 * method.tile_rows;
    return method;
}

static bool lies_for_cores(const struct attention_shape *shape)
{
    int64_t bits = shape->depth | shape->value_depth;
    for (enum attention_array array = ATTENTION_QUERIES; array <= ATTENTION_RESULT; array++) {
        const struct attention_layout *layout = &shape->layouts[array];
        bits |= layout->offset | layout->line_stride;
        for (int axis = 0; axis < ATTENTION_BATCH_AXES; axis++)
            bits |= layout->batch_strides[axis];
    }
    const struct attention_layout *bias = &shape->layouts[ATTENTION_BIAS];
    return bits % VECTOR_ELEMENTS == 0 && (bias->line_stride == 0 || bias->element_stride == 1);
}

/* The kernel is `best` or one before it. */
static struct attention_method method_of(const struct opencl_facts *facts, const struct step *step,
                                         const struct attention_shape *shape,
                                         enum attention_kernel best)
{
    const struct source source = {step, facts, tuning_of(facts)};
    const enum type type = step->slots[attention_slot(step, ATTENTION_RESULT)].type;
    if (best == ATTENTION_ROWS || type == TYPE_F32 || !source_has_ptx(&source, MMA_CAPABILITY) ||
        !lies_for_cores(shape))
        return rows_method(facts, shape, type);
    const bool has_wgmma =
        source.tuning.matmul_wgmma && facts->compute_capability == WGMMA_CAPABILITY;
    return cores_method(facts, shape, type, has_wgmma ? best : ATTENTION_CORES);
}

/* Alignment depends on where this launch's operands start, so the method is chosen every time. */
static enum status find_program(struct launch *launch, const struct attention_shape *shape,
                                struct attention_memo *memo)
{
    for (;;) {
        const struct attention_method method =
            method_of(launch->facts, launch->step, shape, ATTENTION_WARPGROUPS - memo->n_failed);
        if (memo->program && memcmp(&method, &memo->method, sizeof(method)) == 0)
            return OK;
        const struct generator generator = {
            .method_bytes = sizeof(method),
            .write = attention_write,
            .edit_binary = method.kernel == ATTENTION_WARPGROUPS ? matmul_retarget : NULL,
        };
        struct compiled_program *program = NULL;
        enum status status = generator_shared_program(launch, &generator, &method, STEP_ATTENTION,
                                                      TYPE_I32, &program);
        *memo = (struct attention_memo){memo->n_failed, method, status == OK ? program : NULL};
        if (status != E_COMPILE || method.kernel == ATTENTION_ROWS)
            return status;
        log_warning("attending with a slower kernel, as one for tensor cores does not build: %s",
                    error_message(launch->err));
        error_clear(launch->err);
        memo->n_failed = ATTENTION_WARPGROUPS - method.kernel + 1;
    }
}

static enum status run(struct launch *launch)
{
    struct attention_memo *memo = launch_memo(launch, sizeof(*memo));
    if (!memo)
        return E_MEMORY;
    struct attention_shape shape = launch->step->params.attention;
    cl_mem arrays[ATTENTION_ARRAY_COUNT] = {0};
    for (int array = 0; array < ATTENTION_BIAS + shape.has_bias; array++) {
        const struct bound_slot *slot = &launch->slots[attention_slot(launch->step, array)];
        arrays[array] = slot->memory;
        shape.layouts[array].offset += slot->offset;
    }
    TRY(find_program(launch, &shape, memo));
    struct kernel_call call = kernel_call_begin(launch, memo->program, "attend");
    kernel_call_bytes(&call, &shape, sizeof(shape));
    for (int array = 0; array < ATTENTION_ARRAY_COUNT; array++)
        kernel_call_memory(&call, arrays[array]);
    const int64_t groups = attention_batches(&shape) *
                           divide_up(shape.rows, memo->method.tile_rows) *
                           divide_up(shape.value_depth, memo->method.columns);
    return kernel_call_enqueue(&call, (size_t)groups, (size_t)memo->method.items);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    const struct attention_method method =
        method_of(facts, step, &step->params.attention, ATTENTION_WARPGROUPS);
    text_printf(out, "tiles of %d x %d", method.tile_rows, method.tile_keys);
    if (method.kernel != ATTENTION_ROWS)
        text_printf(out, " on tensor cores (%s)",
                    method.kernel == ATTENTION_CORES ? "mma" : "wgmma");
}

const struct launcher attention_launcher = {run, describe};
