/* Launches the kernels of kernels/general/rows.cl. */
#include "device/opencl/general/row_kernels.h"

#include "device/opencl/general/row_programs.h"
#include "device/opencl/steps/scan.h"
#include "ops/scalar.h"

/* Rough rates of one compute unit. */
static const double GPU_TERMS_PER_NS = 0.5, CPU_TERMS_PER_NS = 0.3;

struct row_job {
    struct launch *launch;
    const struct row_arrays *arrays;
    struct row_program program;
    struct rows_shape shape;
    cl_mem saved;
};

static struct row_layout layout_of(const struct step *step, const struct row_method *fused)
{
    int64_t side = fused->across ? step->dims[fused->axis] : 1;
    return (struct row_layout){divisor_of(side, TYPE_I64), step_rows(step), step_row_length(step),
                               step->dims[step->rank - 1]};
}

static struct row_terms terms_of(enum reduce_op op, const struct row_arrays *arrays)
{
    enum type type = arrays->values.type;
    bool has_sign = type_is_float(type) || type_is_signed(type);
    struct row_terms terms = {
        .values_offset = arrays->values.offset,
        .predicates_offset = arrays->predicates.offset,
        .results_offset = arrays->results.offset,
        .has_predicates = arrays->predicates.type != TYPE_NONE,
        .value_bytes = (long)type_size(type),
        .result_bytes = (long)type_size(arrays->results.type),
        .sign = (uint64_t)has_sign << (8 * type_size(type) - 1),
        .most = type == TYPE_BOOL ? 1 : UINT64_MAX,
        .infinity = type_is_float(type) ? scalar_to_bits(type, scalar_highest(type)) : 0,
        .wants_greatest = op == REDUCE_MAX || op == REDUCE_ARGMAX,
        .wants_position = op == REDUCE_ARGMIN || op == REDUCE_ARGMAX,
    };
    union scalar last = terms.wants_greatest ? scalar_lowest(type) : scalar_highest(type);
    terms.of_nothing = terms.wants_position ? UINT64_MAX : scalar_to_bits(type, last);
    return terms;
}

static struct kernel_call begin_call(const struct row_job *job, struct compiled_program *program,
                                     const char *kernel_name)
{
    struct kernel_call call = kernel_call_begin(job->launch, program, kernel_name);
    kernel_call_memory(&call, job->arrays->values.memory);
    kernel_call_memory(&call, job->arrays->predicates.memory);
    kernel_call_memory(&call, job->arrays->results.memory);
    kernel_call_memory(&call, job->saved);
    kernel_call_bytes(&call, &job->shape, sizeof(job->shape));
    return call;
}

/* Deals each part of each row to a lane group. */
static enum status run_parts(struct row_job *job, const char *kernel_name)
{
    struct rows_shape *shape = &job->shape;
    int64_t terms = shape->saved_parts ? shape->saved_parts : shape->layout.length;
    int64_t rows =
        divide_up(tuning_of(job->launch->facts).group_points, MAX(terms / shape->order.parts, 1));
    shape->group_rows = round_up(rows, MAX(job->program.group_size >> shape->order.lanes_log2, 1));
    shape->row_shares = divisor_of(divide_up(shape->layout.rows, shape->group_rows), TYPE_I64);
    struct kernel_call call = begin_call(job, job->program.program, kernel_name);
    return kernel_call_enqueue(&call, (size_t)(shape->row_shares.value * shape->order.parts),
                               (size_t)job->program.group_size);
}

static enum status run_tiles(const struct row_job *job, int64_t row_tiles)
{
    int64_t all_tiles = job->shape.layout.rows * row_tiles;
    const struct divisor tiles = divisor_of(row_tiles, TYPE_I64);
    cl_mem words = NULL;
    TRY(scan_take_lookback(job->launch, all_tiles, job->program.state_bytes, &words));
    struct kernel_call call = begin_call(job, job->program.one_pass, "scan_one_pass");
    kernel_call_bytes(&call, &tiles, sizeof(tiles));
    kernel_call_memory(&call, words);
    return kernel_call_enqueue(&call, (size_t)all_tiles, (size_t)job->program.group_size);
}

static void add_cost(struct launch *launch, const struct row_layout *layout)
{
    double rate = launch->facts->is_gpu ? GPU_TERMS_PER_NS : CPU_TERMS_PER_NS;
    double reads = launch->step->kind == STEP_SCAN ? 3 : 1;
    general_add_cost(launch, reads * (double)(layout->rows * layout->length) /
                                 (rate * launch->facts->compute_units));
}

enum status row_kernels_run(struct launch *launch, const struct row_method *fused,
                            enum reduce_op op, const struct row_arrays *arrays)
{
    struct row_job job = {launch, arrays};
    TRY(row_program_get(launch, op, arrays->values.type, &job.program));
    const struct row_orders orders =
        job.program.is_ordered ? row_orders_of_fused(launch, fused)
                               : row_orders_at_will(launch, fused, job.program.group_size);
    job.shape =
        (struct rows_shape){layout_of(launch->step, fused), orders.points, terms_of(op, arrays)};
    add_cost(launch, &job.shape.layout);
    if (orders.tiles > 0)
        return run_tiles(&job, orders.tiles);

    int64_t parts = orders.points.parts;
    if (parts > 1) {
        uint64_t states = (uint64_t)(job.shape.layout.rows * parts);
        TRY(launch_scratch(launch, states * job.program.state_bytes, &job.saved));
        TRY(run_parts(&job, "reduce"));
    }
    if (launch->step->kind == STEP_SCAN)
        return run_parts(&job, "scan");
    if (parts > 1) {
        job.shape.order = orders.parts;
        job.shape.saved_parts = parts;
    }
    return run_parts(&job, "reduce");
}
