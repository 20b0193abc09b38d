/* STEP_SCAN: one kernel, after another that sums the parts where rows are cut into parts. */
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/rows.h"

static void write_batch(struct source *source, int width)
{
    source_include_sized(source, "rows/scan_batch.cl", width);
    source_include_typed(source, "common/lanes.cl", phrase("%s_batch", width_name(width)).text);
}

static void write_span(struct source *source, const struct row_method *method, int width)
{
    state_write_stores(source, "store_point", false, width, method->axis, width);
    source_include_sized(source, "rows/scan_span.cl", width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct row_method *method = memory;
    const struct step *step = source->step;
    int widest_row = row_width(method, method->width);
    rows_write(source, method);
    source_line(source, "#define SUM %s",
                value_type(step->code[step->accumulators[0].value].type, 1).text);
    source_line(source, "#define BOARD %s_batch", width_name(widest_row));
    write_batch(source, 1);
    if (widest_row > 1)
        write_batch(source, widest_row);
    write_span(source, method, 1);
    if (method->width > 1)
        write_span(source, method, method->width);
    source_include_sized(source, "rows/scan.cl", 1);
    if (widest_row > 1)
        source_include_sized(source, "rows/scan.cl", widest_row);
    source_include_typed(source, "rows/kernel.cl", "sum_parts");
    source_include_typed(source, "rows/kernel.cl", "scan");
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct row_method), row_method_choose,
                                               write_program};
    struct row_launch rows;
    TRY(rows_begin(&rows, launch, &generator));
    if (rows.shape.parts > 1)
        TRY(rows_run_parts(&rows, "sum_parts"));
    return rows_run_parts(&rows, "scan");
}

const struct launcher scan_launcher = {run, rows_describe};
