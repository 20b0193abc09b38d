/* STEP_REDUCE: one kernel, or two where rows are few and long enough to be cut into parts. */
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/rows.h"

static void write_point_stores(struct source *source, const struct row_method *method, int width)
{
    state_write_stores(source, "store_point", false, width, method->axis, row_width(method, width));
    source_include_sized(source, "rows/store_points.cl", width);
}

static void write_tasks(struct source *source, const struct row_method *method, int width)
{
    state_write_stores(source, "store_row", true, width, method->axis, width);
    source_include_sized(source, "rows/reduce.cl", width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct row_method *method = memory;
    int widest_row = row_width(method, method->width);
    rows_write(source, method);
    source_define(source, "PASSES", state_passes(source->step));
    source_define(source, "STORES_POINTS", method->stores_points);
    source_line(source, "#define BOARD %s_state", width_name(widest_row));
    if (method->stores_points)
        write_point_stores(source, method, 1);
    if (method->stores_points && method->width > 1)
        write_point_stores(source, method, method->width);
    write_tasks(source, method, 1);
    if (widest_row > 1)
        write_tasks(source, method, widest_row);
    source_include_typed(source, "rows/kernel.cl", "reduce");
    if (!method->whole_rows)
        source_include_typed(source, "rows/kernel.cl", "reduce_parts");
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct row_method), row_method_choose,
                                               write_program};
    struct row_launch rows;
    TRY(rows_begin(&rows, launch, &generator));
    TRY(rows_run_parts(&rows, "reduce"));
    return rows.shape.parts > 1 ? rows_run_joined(&rows, "reduce_parts") : OK;
}

const struct launcher reduce_launcher = {run, rows_describe};
