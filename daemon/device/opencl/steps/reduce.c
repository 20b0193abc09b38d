/* STEP_REDUCE, by the programs in kernels/reduce/: one kernel, or two where rows are few and long
 * enough to be cut into parts. */
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/reduce_specialize.h"

static void write_row_stores(struct source *source, const struct row_method *method, int width)
{
    accumulators_write_stores(source, "store_row", true, width, method->axis, width);
}

static void write_point_stores(struct source *source, const struct row_method *method, int width)
{
    accumulators_write_stores(source, "store_point", false, width, method->axis,
                              row_width(method, width));
}

static void write_in_registers(struct source *source, const struct row_method *method)
{
    source_set_program(source, "reduce/in_registers.cl");
    source_define(source, "SURE_UNITS", method->sure_units);
    write_row_stores(source, method, 1);
}

static void write_streamed(struct source *source, const struct row_method *method)
{
    source_set_program(source, "reduce/reduce.cl");
    source_define(source, "SPECIALIZED", method->specialized);
    source_define(source, "WHOLE_ROWS", method->whole_rows);
    if (method->stores_points)
        write_point_stores(source, method, 1);
    if (method->stores_points && method->width > 1)
        write_point_stores(source, method, method->width);
    write_row_stores(source, method, 1);
    if (row_width(method, method->width) > 1)
        write_row_stores(source, method, method->width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct row_method *method = memory;
    rows_write(source, method);
    source_define(source, "PASSES", accumulators_passes(source->step));
    source_define(source, "STORES_POINTS", method->stores_points);
    source_define(source, "LANES_LOG2", method->lanes_log2);
    source_define(source, "ROWS_IN_REGISTERS", method->rows_in_registers);
    (method->rows_in_registers ? write_in_registers : write_streamed)(source, method);
}

static enum status run_in_registers(struct launch *launch, const struct generator *generator)
{
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, generator, &prepared));
    const struct row_method *method = (const void *)prepared->method;
    const struct step *step = launch->step;
    struct unit_spans along =
        spans_of(step, prepared->index, step->row_rank, step->rank - 1, method->width);
    int64_t rows = step_rows(step);
    int64_t group_rows =
        (int64_t)(method->group_size >> method->lanes_log2) * method->rows_in_registers;
    struct kernel_call call = step_call(launch, prepared->program, "reduce_in_registers");
    kernel_call_bytes(&call, &rows, sizeof(rows));
    kernel_call_bytes(&call, method->width > 1 ? &along.vector : &along.scalar,
                      sizeof(struct unit_span));
    return kernel_call_enqueue(&call, (size_t)divide_up(rows, group_rows),
                               (size_t)method->group_size);
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct row_method), row_method_choose,
                                               write_program};
    struct prepared *prepared = NULL;
    TRY(generator_choose(launch, &generator, &prepared));
    /* Each launch of a step may bind arrays of another alignment. */
    if (reduce_is_worth_specializing(launch->step, &prepared->tuning)) {
        const struct row_method specialized = reduce_choose_method(launch, &prepared->tuning);
        generator_change_method(&generator, prepared, &specialized);
    }
    if (((const struct row_method *)prepared->method)->rows_in_registers)
        return run_in_registers(launch, &generator);
    struct row_launch rows;
    TRY(rows_begin(&rows, launch, &generator));
    TRY(rows_run_parts(&rows, "reduce"));
    return rows.shape.parts > 1 ? rows_run_joined(&rows, "reduce_parts") : OK;
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    const struct tuning tuning = tuning_of(facts);
    const struct row_method method = reduce_choose_method(&(struct launch){facts, step}, &tuning);
    if (method.rows_in_registers)
        text_printf(out, "rows in registers, %d wide, %d lanes of %d, %d at once", method.width,
                    1 << method.lanes_log2, method.batch, method.rows_in_registers);
    else
        rows_describe_method(facts, step, &tuning, &method, out);
}

const struct launcher reduce_launcher = {run, describe};
