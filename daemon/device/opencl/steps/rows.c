/* Chooses the method of a reduction or scan from its code, and shapes each launch from its sizes.
 * One kernel serves every shape: how many items share a row, and into how many parts a row is cut,
 * are arguments. */
#include "device/opencl/steps/rows.h"

enum {
    MOST_ACCUMULATORS_BYTES =
        64, /* for a GPU's registers, which hold several states for each item */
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

/* Goes by the loads that vary both with the row and along it, since the rest stay in the cache. */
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
    size_t shown_bytes =
        accumulators_size(step, index_type(step, tuning), row_width(method, method->width)) *
        (size_t)(step->kind == STEP_SCAN ? method->batch : 1);
    int group_size = tuning->group_size;
    while (group_size > 1 && shown_bytes * (size_t)group_size > (size_t)tuning->local_bytes)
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

void lane_group_write(struct source *source, int group_size)
{
    source_define(source, "GROUP", group_size);
    source_include(source, "common/lane_group.cl");
    source_include(source, "common/warp.cl");
}

static void write_reductions(struct source *source, const struct row_method *method, int width)
{
    accumulators_write(source, width);
    source_include_sized(source, "rows/unit_start.cl", width);
    bool specialized = method->specialized && width == method->width;
    if (specialized && method->rows_in_registers)
        accumulators_write_carrying(source, width);
    else if (!method->rows_in_registers)
        accumulators_write_lift(source, width, method->axis, row_width(method, width));
    if (specialized)
        source_include_sized(source, "reduce/batch.cl", width);
    if (!method->rows_in_registers)
        source_include_sized(source, specialized ? "reduce/stream.cl" : "rows/reduce_span.cl", width);
}

static void write_parts(struct source *source, const struct row_method *method, int width)
{
    source_include_typed(source, "common/lane_join.cl",
                         snippet("%s_accumulators", width_name(width)).text);
    if (!method->rows_in_registers)
        source_include_sized(source, "rows/parts.cl", width);
}

void rows_write(struct source *source, const struct row_method *method)
{
    lane_group_write(source, method->group_size);
    source_define(source, "GROUP_LOG2", __builtin_ctz((unsigned)method->group_size));
    source_define(source, "BATCH", method->batch);
    source_define(source, "VECTOR_WIDTH", method->width);
    source_define(source, "ACROSS", method->across);
    if (method->specialized) {
        source_define(source, "LANES_LOG2", method->lanes_log2);
        source_define(source, "LANES", 1 << method->lanes_log2);
        source_define(source, "ROWS_IN_REGISTERS", method->rows_in_registers);
    }
    source_include(source, "rows/rows.cl");
    write_reductions(source, method, 1);
    if (method->width > 1)
        write_reductions(source, method, method->width);
    write_parts(source, method, 1);
    if (row_width(method, method->width) > 1)
        write_parts(source, method, method->width);
}

/* All that a launch's shape is worked out from. */
struct layout {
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

static int64_t groups_wanted(const struct layout *layout)
{
    return (int64_t)layout->facts->compute_units * layout->tuning->groups_per_unit;
}

/* As many lanes as have a batch each; but few, which need no barrier, if the rows alone fill the
 * device. A chain keeps them, so that fewer rows are under way and each stays in the cache. */
static int choose_lanes_log2(const struct layout *layout, int64_t rows, int64_t length)
{
    const struct row_method *method = layout->method;
    int64_t most = method->group_size;
    int64_t side_by_side = MIN(rows, layout->step->dims[method->axis]);
    if (method->across)
        most = MAX(most >> log2_up(MIN(side_by_side, method->side_by_side)), 1);
    int64_t few = method->across ? 1 : layout->tuning->row_lanes;
    if (!method->whole_rows && rows * few >= groups_wanted(layout) * method->group_size / 4)
        most = MIN(most, few);
    return log2_up(MIN(divide_up(length, method->batch), most));
}

static int64_t choose_parts(const struct layout *layout, const struct row_shape *shape)
{
    const struct row_method *method = layout->method;
    int64_t length = count_units(&shape->along);
    if (method->whole_rows)
        return 1;
    if (method->across && method->group_size == 1) {
        int64_t worthwhile = step_rows(layout->step) * length / layout->tuning->group_points;
        return MIN(MIN(length / SERIAL_PART_LINES, MOST_SERIAL_PARTS), worthwhile);
    }
    int64_t groups = divide_up(count_units(&shape->rows), method->group_size >> shape->lanes_log2);
    int64_t least = (int64_t)method->batch * layout->tuning->part_batches << shape->lanes_log2;
    return MIN(groups_wanted(layout) / groups, length / least);
}

/* Each row gives a work-group `points` to do. */
static void deal_rows(const struct layout *layout, struct row_shape *shape, int64_t points)
{
    int64_t lane_groups = layout->method->group_size >> shape->lanes_log2;
    int64_t rows = divide_up(layout->tuning->group_points, MAX(points, 1));
    span_deal(&shape->rows.vector, round_up(divide_up(rows, layout->method->width), lane_groups));
    span_deal(&shape->rows.scalar, round_up(rows, lane_groups));
    shape->row_shares =
        divisor_of(shape->rows.vector.shares + shape->rows.scalar.shares, layout->index);
}

static struct row_shape shape_of(const struct layout *layout, int width)
{
    const struct step *step = layout->step;
    const struct row_method *method = layout->method;
    struct row_shape shape = {
        .rows = spans_of(step, layout->index, 0, step->row_rank - 1, row_width(method, width)),
        .along = (step->kind == STEP_SCAN ? spans_in_order : spans_of)(
            step, layout->index, step->row_rank, step->rank - 1, method->across ? 1 : width),
    };
    shape.lanes_log2 =
        choose_lanes_log2(layout, count_units(&shape.rows), count_units(&shape.along));
    shape.parts = spans_cut(&shape.along, choose_parts(layout, &shape),
                            (int64_t)method->batch << shape.lanes_log2);
    deal_rows(layout, &shape, step_row_length(step) / shape.parts);
    return shape;
}

static struct layout layout_of(const struct row_launch *rows)
{
    const struct prepared *prepared = rows->prepared;
    return (struct layout){rows->launch->step, rows->launch->facts, &prepared->tuning,
                           (const void *)prepared->method, prepared->index};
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
    const struct layout layout = layout_of(rows);
    int width = layout.method->width;
    bool fit = vectors_fit(launch, layout.tuning, layout.method->axis, width);
    rows->shape = shape_of(&layout, fit ? width : 1);
    TRY(take_partials(rows, &rows->shape.rows.vector, width, &rows->vector_partials));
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
                               (size_t)layout_of(rows).method->group_size);
}

enum status rows_run_parts(const struct row_launch *rows, const char *kernel_name)
{
    return run_kernel(rows, kernel_name, &rows->shape, rows->shape.parts);
}

enum status rows_run_joined(const struct row_launch *rows, const char *kernel_name)
{
    struct layout layout = layout_of(rows);
    struct row_shape shape = rows->shape;
    int64_t units = count_units(&shape.rows);
    /* The parts are in the cache, so it matters more that every compute unit has some. */
    struct row_method method = *layout.method;
    method.side_by_side =
        (int)MIN(divide_up(units, 2 * layout.facts->compute_units), COALESCED_LANE_GROUPS);
    layout.method = &method;
    shape.lanes_log2 = choose_lanes_log2(&layout, units, shape.parts);
    deal_rows(&layout, &shape, shape.parts);
    return run_kernel(rows, kernel_name, &shape, 1);
}

struct row_shape rows_shape(const struct opencl_facts *facts, const struct step *step,
                            const struct tuning *tuning, const struct row_method *method)
{
    const struct layout layout = {step, facts, tuning, method, index_type(step, tuning)};
    return shape_of(&layout, method->width);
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
        text_printf(out, ", fitted");
}
