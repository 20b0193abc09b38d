/* STEP_SCATTER, by the kernels in kernels/scatter/: atomic updates of the target, through a table
 * in local memory where the target is small. */
#include "device/opencl/codegen/accumulators.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/atomics.h"
#include "device/opencl/steps/launchers.h"

enum {
    /* With fewer points for each entry, clearing and flushing a work-group's table does not pay. */
    LEAST_POINTS_PER_ENTRY = 4
};

struct scatter_method {
    enum reduce_op op;
};

static enum type target_type(const struct step *step)
{
    return memory_type(step->slots[step->whole_arrays[0]].type);
}

static void choose(const struct step *step, const struct tuning *tuning, void *method)
{
    (void)tuning;
    *(struct scatter_method *)method = (struct scatter_method){step->params.scatter.op};
}

static void write_join(struct source *source, enum reduce_op op, enum type type)
{
    const struct variable pair[] = {variable_named(type, 1, "a"), variable_named(type, 1, "b")};
    source_line(source, "\nINLINE VALUE join(VALUE a, VALUE b)\n{");
    if (op != REDUCE_SET)
        operation_write(source, variable_named(type, 1, "joined"), reduce_operation(op), pair);
    source_line(source, "    return %s;\n}", op == REDUCE_SET ? "b" : "joined");
}

static void write_atomic(struct source *source, enum reduce_op op, enum type type)
{
    bool sums_floats = type_is_float(type) && op == REDUCE_SUM;
    source_define(source, "REPLACES", op == REDUCE_SET);
    source_define(source, "SUMS_FLOATS", sums_floats);
    source_define(source, "ADDS_HALVES", op != REDUCE_SET && atomics_add_halves(source, type));
    if (op == REDUCE_SET)
        return;
    const char *operation = op == REDUCE_SUM ? "add" : "max";
    source_line(source, "#define ATOMIC %s_%s", atomics_prefix(type),
                sums_floats ? "cmpxchg" : operation);
    source_line(source, "#define BITS %s", variable_type(unsigned_type(type_size(type)), 1).text);
}

static void write_program(struct source *source, const void *method)
{
    const struct step *step = source->step;
    enum reduce_op op = ((const struct scatter_method *)method)->op;
    enum type type = target_type(step);
    source_set_program(source, "scatter/scatter.cl");
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "BATCH", source->tuning.batch);
    source_line(source, "#define VALUE %s", variable_type(type, 1).text);
    source_line(source, "#define TARGET slot%d", step->whole_arrays[0]);
    if (op != REDUCE_SET)
        source_line(source, "#define IDENTITY %s", reduce_identity(source, op, type).text);
    body_write_function(source, "position_at", step->fused_inputs[0], 1, step->rank - 1, false);
    body_write_function(source, "value_at", step->fused_inputs[1], 1, step->rank - 1, true);
    write_join(source, op, type);
    write_atomic(source, op, type);
}

/* The points of each work-group. Where there is work enough an item takes many batches, which lets
 * it join more values for one position. */
static int64_t group_share(const struct opencl_facts *facts, const struct tuning *tuning,
                           const struct step *step)
{
    int64_t points = step_rows(step) * step_row_length(step);
    int64_t share = divide_up(points, (int64_t)facts->compute_units * tuning->groups_per_unit);
    return round_up(MAX(share, tuning->group_points), (int64_t)tuning->group_size * tuning->batch);
}

/* 0 if the target is updated directly. */
static size_t table_bytes(const struct opencl_facts *facts, const struct tuning *tuning,
                          const struct step *step)
{
    int64_t count = step->slots[step->whole_arrays[0]].count;
    int64_t size_bytes = count * (int64_t)type_size(target_type(step));
    int64_t points = MIN(group_share(facts, tuning, step), step_rows(step) * step_row_length(step));
    bool pays = step->params.scatter.op != REDUCE_SET && size_bytes <= tuning->local_bytes &&
                count * LEAST_POINTS_PER_ENTRY <= points;
    return pays ? (size_t)size_bytes : 0;
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct scatter_method), choose,
                                               write_program};
    const struct step *step = launch->step;
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    struct unit_span span = spans_of(step, prepared->index, 0, step->rank - 1, 1).scalar;
    size_t local_bytes = table_bytes(launch->facts, &prepared->tuning, step);
    bool alone =
        prepared->tuning.group_size == 1 && !local_bytes && step->params.scatter.op != REDUCE_SET;
    span_deal(&span,
              alone ? MAX(span.count, 1) : group_share(launch->facts, &prepared->tuning, step));

    struct kernel_call call =
        step_call(launch, prepared->program, local_bytes ? "scatter_by_table" : "scatter");
    kernel_call_bytes(&call, &span, sizeof(span));
    if (local_bytes) {
        kernel_call_int(&call, (int32_t)step->slots[step->whole_arrays[0]].count);
        kernel_call_local(&call, local_bytes);
    }
    return kernel_call_enqueue(&call, (size_t)span.shares, (size_t)prepared->tuning.group_size);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    text_printf(out, "%s", table_bytes(facts, &tuning, step) ? "local tables" : "direct updates");
}

const struct launcher scatter_launcher = {run, describe};
