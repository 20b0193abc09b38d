/* STEP_AGGREGATE, by the kernels in kernels/aggregate/: one pass over the points, with every
 * output's accumulators in a table that is private to a work-group. */
#include <assert.h>

#include "device/opencl/codegen/accumulators.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/softfloat.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/atomics.h"
#include "device/opencl/steps/launchers.h"
#include "kernels/aggregate/shape.h"

enum {
    MOST_WIDTH = 4,
    /* The values of an item's batch may take this many registers. */
    BATCH_REGISTERS = 64,
    /* With fewer points for each cell, clearing and flushing more copies does not pay. */
    LEAST_POINTS_PER_CELL = 2,
};

struct aggregate_method {
    int width, batch;
    enum type position_type;
    enum reduce_op ops[AGGREGATE_MAX_OUTPUTS];
};

static enum type output_type(const struct step *step, int output)
{
    return step->slots[step->whole_arrays[output]].type;
}

static int64_t count_positions(const struct step *step)
{
    return step->slots[step->whole_arrays[0]].count;
}

/* What one cell takes in each of the first `n_outputs` outputs. */
static int cell_bytes(const struct step *step, int n_outputs)
{
    size_t size_bytes = 0;
    for (int i = 0; i < n_outputs; i++)
        size_bytes += type_size(output_type(step, i));
    return (int)size_bytes;
}

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct aggregate_method *method = memory;
    struct step loads = *step;
    loads.n_whole_arrays = 0; /* the outputs are not written in vectors */
    method->width = MIN(vector_width(&loads, tuning, step->rank - 1), MOST_WIDTH);
    bool fits_int = count_positions(step) <= INT32_MAX && !tuning->long_indices;
    method->position_type = fits_int ? TYPE_I32 : TYPE_I64;
    int unit_registers = method->width * (cell_bytes(step, step->n_whole_arrays) + 4) / 4;
    method->batch = tuning->batch;
    while (method->batch > 1 && method->batch * unit_registers > BATCH_REGISTERS)
        method->batch /= 2;
    for (int i = 0; i < step->n_whole_arrays; i++)
        method->ops[i] = step->params.aggregate.ops[i];
}

static void write_join(struct source *source, int output, enum reduce_op op, enum type type)
{
    const struct variable pair[] = {variable_named(type, 1, "a"), variable_named(type, 1, "b")};
    /* An f64 sum is -0.0 exactly where it had no values. It starts as -0.0, and adding 0.0 to each
     * value turns any -0.0 among them into 0.0. */
    bool marks_empty = type == TYPE_F64 && op == REDUCE_SUM;
    const char *negative_zero = is_softfloat(source, type) ? "SOFT_SIGN" : "(-0.0)";
    const char *plus_zero = is_softfloat(source, type) ? "softfloat_add(value, 0)" : "value + 0.0";
    source_line(source, "#define IDENTITY_%d %s", output,
                marks_empty ? negative_zero : reduce_identity(source, op, type).text);
    source_line(source, "#define CANONICAL_%d(value) (%s)", output,
                marks_empty ? plus_zero : "value");
    source_line(source, "\nINLINE VALUE_%d join_%d(VALUE_%d a, VALUE_%d b)\n{", output, output,
                output, output);
    operation_write(source, variable_named(type, 1, "joined"), reduce_operation(op), pair);
    source_line(source, "    return joined;\n}");
}

/* Chooses among the ways of kernels/aggregate/update.cl. */
static void write_update(struct source *source, int output, enum reduce_op op, enum type type)
{
    const char *way = "EXCHANGE", *atomic = "cmpxchg";
    if (atomics_add_halves(source, type)) {
        way = "HALVES";
    } else if (!type_is_float(type) && op != REDUCE_PROD) {
        way = "BUILTIN";
        atomic = op == REDUCE_SUM ? "add" : reduce_op_name(op);
    } else if (type == TYPE_F64 && op == REDUCE_SUM && source_has_ptx(source, 60) &&
               !is_softfloat(source, type)) {
        way = "ADD_DOUBLE";
    }
    source_line(source, "#define UPDATE_%d UPDATE_BY_%s", output, way);
    source_line(source, "#define ATOMIC_%d %s_%s", output, atomics_prefix(type), atomic);
    source_line(source, "#define BITS_%d %s", output,
                variable_type(unsigned_type(type_size(type)), 1).text);
}

static void write_output(struct source *source, int output, enum reduce_op op)
{
    const struct step *step = source->step;
    enum type type = output_type(step, output);
    source_line(source, "\n#define VALUE_%d %s", output, variable_type(type, 1).text);
    source_line(source, "#define OUTPUT_%d slot%d", output, step->whole_arrays[output]);
    source_line(source, "#define OFFSET_%d %d", output, cell_bytes(step, output));
    write_update(source, output, op, type);
    write_join(source, output, op, type);
}

static void write_sweep(struct source *source, int width)
{
    const struct step *step = source->step;
    const char *prefix = width_name(width);
    body_write_function(source, snippet("%s_position", prefix).text, step->fused_inputs[0], width,
                        step->rank - 1, false);
    for (int i = 0; i < step->n_whole_arrays; i++)
        body_write_function(source, snippet("%s_value_%d", prefix, i).text,
                            step->fused_inputs[i + 1], width, step->rank - 1, false);
}

static void write_program(struct source *source, const void *memory)
{
    const struct aggregate_method *method = memory;
    const struct step *step = source->step;
    source_set_program(source, "aggregate/aggregate.cl");
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "VECTOR_WIDTH", method->width);
    source_define(source, "BATCH", method->batch);
    source_line(source, "#define POSITION %s", variable_type(method->position_type, 1).text);
    source_define(source, "CELL_BYTES", cell_bytes(step, step->n_whole_arrays));
    source_line(source, "#define EACH_OUTPUT(DO, arguments) \\");
    for (int i = 0; i < step->n_whole_arrays; i++)
        source_line(source, "    DO(%d, arguments)%s", i,
                    i + 1 < step->n_whole_arrays ? " \\" : "");
    for (int i = 0; i < step->n_whole_arrays; i++)
        write_output(source, i, method->ops[i]);
    write_sweep(source, 1);
    if (method->width > 1)
        write_sweep(source, method->width);
}

static int64_t count_parts(const struct opencl_facts *facts, const struct tuning *tuning,
                           const struct step *step)
{
    int64_t least = MAX(tuning->group_points, tuning->group_size * tuning->aggregate_item_points);
    int64_t wanted = (int64_t)facts->compute_units * tuning->groups_per_unit;
    return MAX(MIN(wanted, step_rows(step) / least), 1);
}

/* The count of cells is even, which keeps every output's cells aligned. */
static struct table_shape table_of(int64_t entries, int64_t copies_log2, int64_t windows)
{
    return (struct table_shape){entries, copies_log2, round_up(entries << copies_log2, 2), windows};
}

static int64_t table_bytes(const struct step *step, struct table_shape table)
{
    int64_t tags = table.windows ? 0 : table.entries;
    return table.cells * cell_bytes(step, step->n_whole_arrays) + tags * (int64_t)sizeof(uint32_t);
}

/* A table that is only a cache, with as many entries as fit. */
static struct table_shape cache_table(const struct tuning *tuning, const struct step *step)
{
    int copies_log2 = __builtin_ctz((unsigned)MIN(tuning->aggregate_copies, tuning->group_size));
    while (table_bytes(step, table_of(1, copies_log2, 0)) > tuning->aggregate_bytes)
        copies_log2--;
    int64_t entries = 1;
    while (table_bytes(step, table_of(2 * entries, copies_log2, 0)) <= tuning->aggregate_bytes)
        entries *= 2;
    return table_of(entries, copies_log2, 0);
}

/* Covers the positions with the fewest windows, and gives each entry as many copies as fit and pay.
 * Where that takes too many windows, the table is a cache. */
static struct table_shape choose_table(const struct opencl_facts *facts,
                                       const struct tuning *tuning, const struct step *step)
{
    assert(step->n_whole_arrays > 0);
    int64_t room = tuning->aggregate_bytes / cell_bytes(step, step->n_whole_arrays) & ~1;
    int64_t windows = divide_up(count_positions(step), room);
    int64_t entries = divide_up(count_positions(step), windows);
    int64_t points = step_rows(step) / count_parts(facts, tuning, step);
    if (windows > (points < count_positions(step) ? 1 : tuning->aggregate_windows))
        return cache_table(tuning, step);
    int64_t most_cells = MIN(room, points / LEAST_POINTS_PER_CELL);
    int copies_log2 = 0;
    while (2 << copies_log2 <= tuning->group_size && 2 * entries << copies_log2 <= most_cells)
        copies_log2++;
    return table_of(entries, copies_log2, windows);
}

static enum status run_start(struct launch *launch, const struct prepared *prepared)
{
    const struct tuning *tuning = &prepared->tuning;
    struct unit_span positions = {.count = count_positions(launch->step)};
    span_deal(&positions, MAX(tuning->group_points, tuning->group_size * tuning->batch));
    struct kernel_call call = step_call(launch, prepared->program, "start");
    kernel_call_bytes(&call, &positions, sizeof(positions));
    return kernel_call_enqueue(&call, (size_t)positions.shares, (size_t)tuning->group_size);
}

static enum status run_parts(struct launch *launch, const struct prepared *prepared)
{
    const struct aggregate_method *method = (const void *)prepared->method;
    const struct tuning *tuning = &prepared->tuning;
    const struct step *step = launch->step;
    int last = step->rank - 1;
    int width = vectors_fit(launch, tuning, last, method->width) ? method->width : 1;
    struct unit_spans spans = spans_of(step, prepared->index, 0, last, width);
    int64_t parts = spans_cut(&spans, count_parts(launch->facts, tuning, step),
                              (int64_t)tuning->group_size * method->batch);
    struct table_shape table = choose_table(launch->facts, tuning, step);

    struct kernel_call call =
        step_call(launch, prepared->program, table.windows ? "aggregate_few" : "aggregate_many");
    kernel_call_bytes(&call, &spans, sizeof(spans));
    kernel_call_bytes(&call, &table, sizeof(table));
    kernel_call_local(&call, (size_t)table_bytes(step, table));
    return kernel_call_enqueue(&call, (size_t)(parts * MAX(table.windows, 1)),
                               (size_t)tuning->group_size);
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct aggregate_method), choose,
                                               write_program};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    TRY(run_start(launch, prepared));
    return run_parts(launch, prepared);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    struct table_shape table = choose_table(facts, &tuning, step);
    if (!table.windows)
        text_printf(out, "global updates behind a cache of %ld", table.entries);
    else if (table.windows > 1)
        text_printf(out, "local tables, in %ld windows", table.windows);
    else
        text_printf(out, "local tables, %d of each entry", 1 << table.copies_log2);
}

const struct launcher aggregate_launcher = {run, describe};
