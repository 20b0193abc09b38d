/* Chooses the method of a reduction or scan from its code, and shapes each launch from its sizes.
 * One kernel serves every shape: how many items share a row, and into how many parts a row is cut,
 * are arguments. */
#include "device/opencl/steps/rows.h"

#include "kernels/rows/shape.h"

enum {
    /* The limit on one set of accumulators, of which a GPU's item keeps several in registers. */
    MOST_ACCUMULATORS_BYTES = 64,
    /* A lone item goes down a few lines of every column before the next few, so that it stays
     * within pages and cache lines that it has just used. */
    SERIAL_PART_LINES = 128,
    MOST_SERIAL_PARTS = 256,
};

bool access_varies(const struct step *step, int access, int first_axis, int end_axis)
{
    for (int axis = first_axis; axis < end_axis; axis++)
        if (stride_class(step, access, axis) != STRIDE_ZERO)
            return true;
    return false;
}

/* Whether neighbouring rows are contiguous. Only the loads that vary both with the row and along it
 * count, since the others stay in the cache. */
static bool memory_runs_across(const struct step *step)
{
    int across = 0;
    int along = 0;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++) {
        if (in->kind != INSTR_LOAD || !access_varies(step, in->ref, 0, step->row_rank) ||
            !access_varies(step, in->ref, step->row_rank, step->rank))
            continue;
        across += stride_class(step, in->ref, step->row_rank - 1) == STRIDE_ONE;
        along += stride_class(step, in->ref, step->rank - 1) == STRIDE_ONE;
    }
    return across > 0 && across >= along;
}

int row_vector_width(const struct step *step, const struct tuning *tuning,
                     const struct row_method *method)
{
    int width = vector_width(step, tuning, method->axis);
    while (tuning->group_size > 1 && method->across && width > 1 &&
           accumulators_size(step, index_type(step, tuning), width) > MOST_ACCUMULATORS_BYTES)
        width /= 2;
    return width;
}

int row_group_size(const struct step *step, const struct tuning *tuning,
                   const struct row_method *method)
{
    size_t exchanged_bytes =
        accumulators_size(step, index_type(step, tuning), row_width(method, method->width)) *
        (size_t)(step->kind == STEP_SCAN ? method->batch : 1);
    int group_size = tuning->group_size;
    while (group_size > 1 && exchanged_bytes * (size_t)group_size > (size_t)tuning->local_bytes)
        group_size /= 2;
    return group_size;
}

void row_method_choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct row_method *method = memory;
    for (int i = 0; i < step->n_stores; i++)
        method->stores_points |= !step->stores[i].per_row;
    method->whole_rows =
        step->kind == STEP_REDUCE && (method->stores_points || accumulators_passes(step) > 1);
    method->across = memory_runs_across(step);
    method->axis = method->across ? step->row_rank - 1 : step->rank - 1;
    method->batch = tuning->batch;
    method->side_by_side = COALESCED_LANE_GROUPS;
    method->width = row_vector_width(step, tuning, method);
    method->group_size = row_group_size(step, tuning, method);
}

static void write_accumulators(struct source *source, const struct row_method *method, int width)
{
    accumulators_write(source, width);
    if (!method->rows_in_registers)
        accumulators_write_lift(source, width, method->axis, row_width(method, width));
    else if (width == method->width)
        accumulators_write_carrying(source, width);
}

void rows_write(struct source *source, const struct row_method *method)
{
    source_define(source, "GROUP", method->group_size);
    source_define(source, "GROUP_LOG2", log2_down(method->group_size));
    source_define(source, "BATCH", method->batch);
    source_define(source, "VECTOR_WIDTH", method->width);
    source_define(source, "ACROSS", method->across);
    source_need(source, "rows/positions.cl");
    write_accumulators(source, method, 1);
    if (method->width > 1)
        write_accumulators(source, method, method->width);
}

/* All that a launch's shape is worked out from. */
struct row_problem {
    const struct step *step;
    const struct opencl_facts *facts;
    const struct tuning *tuning;
    const struct row_method *method;
    enum type index;
};

static int64_t count_units(const struct unit_spans *spans)
{
    return spans->vector.count + spans->scalar.count;
}

static int64_t groups_wanted(const struct row_problem *problem)
{
    return (int64_t)problem->facts->compute_units * problem->tuning->groups_per_unit;
}

/* A row gets as many lanes as have a batch each. If the rows alone fill the device it gets only a
 * few, which need no barrier; except in a step with several passes or with stores at points, where
 * more lanes mean that fewer rows are under way and each stays in the cache. */
static int choose_lanes_log2(const struct row_problem *problem, int64_t rows, int64_t length)
{
    const struct row_method *method = problem->method;
    int64_t most = method->group_size;
    int64_t side_by_side = MIN(rows, problem->step->dims[method->axis]);
    if (method->across)
        most = MAX(most >> log2_up(MIN(side_by_side, method->side_by_side)), 1);
    int64_t few = method->across ? 1 : problem->tuning->row_lanes;
    if (!method->whole_rows && rows * few >= groups_wanted(problem) * method->group_size / 4)
        most = MIN(most, few);
    return log2_up(MIN(divide_up(length, method->batch), most));
}

static int64_t choose_parts(const struct row_problem *problem, const struct row_shape *shape)
{
    const struct row_method *method = problem->method;
    int64_t length = count_units(&shape->along);
    if (method->whole_rows)
        return 1;
    if (method->across && method->group_size == 1) {
        int64_t worthwhile = step_rows(problem->step) * length / problem->tuning->group_points;
        return MIN(MIN(length / SERIAL_PART_LINES, MOST_SERIAL_PARTS), worthwhile);
    }
    int64_t groups = divide_up(count_units(&shape->rows), method->group_size >> shape->lanes_log2);
    int64_t least = (int64_t)method->batch * problem->tuning->part_batches << shape->lanes_log2;
    return MIN(groups_wanted(problem) / groups, length / least);
}

/* Deals the rows to work-groups, where each row is `points` of work. */
static void deal_rows(const struct row_problem *problem, struct row_shape *shape, int64_t points)
{
    int64_t lane_groups = problem->method->group_size >> shape->lanes_log2;
    int64_t rows = divide_up(problem->tuning->group_points, MAX(points, 1));
    span_deal(&shape->rows.vector, round_up(divide_up(rows, problem->method->width), lane_groups));
    span_deal(&shape->rows.scalar, round_up(rows, lane_groups));
    shape->row_shares =
        divisor_of(shape->rows.vector.shares + shape->rows.scalar.shares, problem->index);
}

static struct row_shape shape_of(const struct row_problem *problem, int width)
{
    const struct step *step = problem->step;
    const struct row_method *method = problem->method;
    struct row_shape shape = {
        .rows = spans_of(step, problem->index, 0, step->row_rank - 1, row_width(method, width)),
        .along = (step->kind == STEP_SCAN ? spans_in_order : spans_of)(
            step, problem->index, step->row_rank, step->rank - 1, method->across ? 1 : width),
    };
    shape.lanes_log2 =
        choose_lanes_log2(problem, count_units(&shape.rows), count_units(&shape.along));
    shape.parts = spans_cut(&shape.along, choose_parts(problem, &shape),
                            (int64_t)method->batch << shape.lanes_log2);
    deal_rows(problem, &shape, step_row_length(step) / shape.parts);
    return shape;
}

static struct row_problem problem_of(const struct launch *launch, const struct tuning *tuning,
                                     const struct row_method *method)
{
    return (struct row_problem){launch->step, launch->facts, tuning, method,
                                index_type(launch->step, tuning)};
}

struct row_shape rows_launch_shape(const struct launch *launch, const struct tuning *tuning,
                                   const struct row_method *method)
{
    const struct row_problem problem = problem_of(launch, tuning, method);
    bool fit = vectors_fit(launch, tuning, method->axis, method->width);
    return shape_of(&problem, fit ? method->width : 1);
}

struct row_shape rows_joined_shape(const struct launch *launch, const struct tuning *tuning,
                                   struct row_method method, struct row_shape shape)
{
    int64_t units = count_units(&shape.rows);
    /* The parts are in the cache, so it matters more that every compute unit has some. */
    method.side_by_side =
        (int)MIN(divide_up(units, 2 * launch->facts->compute_units), COALESCED_LANE_GROUPS);
    const struct row_problem problem = problem_of(launch, tuning, &method);
    shape.lanes_log2 = choose_lanes_log2(&problem, units, shape.parts);
    deal_rows(&problem, &shape, shape.parts);
    return shape;
}

static const struct row_method *method_of(const struct row_launch *rows)
{
    return (const void *)rows->prepared->method;
}

static enum status take_partials(struct row_launch *rows, const struct unit_span *span, int width,
                                 cl_mem *partials)
{
    if (rows->shape.parts == 1 || span->count == 0)
        return OK;
    size_t size_bytes = accumulators_size(rows->launch->step, rows->prepared->index, width);
    return launch_scratch(rows->launch, (uint64_t)(rows->shape.parts * span->count) * size_bytes,
                          partials);
}

enum status rows_begin(struct row_launch *rows, struct launch *launch,
                       const struct generator *generator)
{
    *rows = (struct row_launch){launch};
    TRY(generator_prepare(launch, generator, &rows->prepared));
    const struct row_method *method = method_of(rows);
    rows->shape = rows_launch_shape(launch, &rows->prepared->tuning, method);
    TRY(take_partials(rows, &rows->shape.rows.vector, method->width, &rows->vector_partials));
    return take_partials(rows, &rows->shape.rows.scalar, 1, &rows->scalar_partials);
}

static enum status run_kernel(const struct row_launch *rows, const char *kernel_name,
                              const struct row_shape *shape, int64_t parts)
{
    struct kernel_call call = step_call(rows->launch, rows->prepared->program, kernel_name);
    kernel_call_bytes(&call, shape, sizeof(*shape));
    kernel_call_memory(&call, rows->vector_partials);
    kernel_call_memory(&call, rows->scalar_partials);
    return kernel_call_enqueue(&call, (size_t)(shape->row_shares.value * parts),
                               (size_t)method_of(rows)->group_size);
}

enum status rows_run_parts(const struct row_launch *rows, const char *kernel_name)
{
    return run_kernel(rows, kernel_name, &rows->shape, rows->shape.parts);
}

enum status rows_run_joined(const struct row_launch *rows, const char *kernel_name)
{
    const struct row_shape shape =
        rows_joined_shape(rows->launch, &rows->prepared->tuning, *method_of(rows), rows->shape);
    return run_kernel(rows, kernel_name, &shape, 1);
}

struct row_shape rows_shape(const struct opencl_facts *facts, const struct step *step,
                            const struct tuning *tuning, const struct row_method *method)
{
    const struct row_problem problem = {step, facts, tuning, method, index_type(step, tuning)};
    return shape_of(&problem, method->width);
}

void rows_describe_method(const struct opencl_facts *facts, const struct step *step,
                          const struct tuning *tuning, const struct row_method *method,
                          struct text *out)
{
    struct row_shape shape = rows_shape(facts, step, tuning, method);
    text_printf(out, "%s rows, %d wide", method->across ? "across" : "along", method->width);
    if (shape.lanes_log2 > 0)
        text_printf(out, ", %d lanes", 1 << shape.lanes_log2);
    if (shape.parts > 1)
        text_printf(out, ", %ld parts", shape.parts);
    if (method->specialized)
        text_printf(out, ", specialized");
}
