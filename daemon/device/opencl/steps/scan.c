/* STEP_SCAN, by kernels/scan/scan.cl. Rows that fill the device take one kernel. Few long ones are
 * cut up: into tiles that pass their totals on, in one pass, or else into parts that another kernel
 * sums first. */
#include "device/opencl/steps/scan.h"

#include "device/opencl/steps/capped.h"
#include "device/opencl/steps/launchers.h"

enum {
    MOST_SLAB_UNITS = 16,
    LEAST_ROW_TILES = 2, /* with fewer, too many items are idle */
};

bool scan_has_one_pass(const struct opencl_facts *facts, const struct tuning *tuning,
                       const struct row_method *method)
{
    return tuning->scan_item_bytes > 0 && groups_can_wait(facts) && !method->across &&
           method->group_size >= 1 << LOOKBACK_FAN_LOG2;
}

int scan_slab_units(const struct opencl_facts *facts, const struct step *step,
                    const struct tuning *tuning, const struct row_method *method)
{
    if (!scan_has_one_pass(facts, tuning, method))
        return 0;
    enum type index = index_type(step, tuning);
    int64_t unit_bytes = (int64_t)accumulators_size(step, index, method->width);
    int64_t wanted = MAX(MIN(tuning->scan_item_bytes / unit_bytes, MOST_SLAB_UNITS), 1);
    /* In local memory an item has its units of one slab, and a sum on the scratch. */
    int64_t room_bytes = capped_local_bytes(facts, tuning) / method->group_size -
                         (int64_t)accumulators_size(step, index, 1);
    return (int)MAX(MIN(wanted, room_bytes / unit_bytes), 0);
}

int64_t scan_cut_tiles(struct row_shape *shape, const struct row_method *method, int units)
{
    if (units == 0 || shape->parts == 1)
        return 0;
    struct unit_spans *along = &shape->along;
    int64_t share = (int64_t)method->group_size * units * SCAN_SLABS;
    if (along->vector.count + along->scalar.count < LEAST_ROW_TILES * share)
        return 0;
    span_deal(&along->vector, share);
    span_deal(&along->scalar, share);
    along->scalar.first_share = along->vector.shares;
    return along->vector.shares + along->scalar.shares;
}

static void write_point_stores(struct source *source, const struct row_method *method, int width)
{
    accumulators_write_stores(source, "store_point", false, width, method->axis, width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct scan_method *scan = memory;
    const struct row_method *method = &scan->rows;
    const struct step *step = source->step;
    source_set_program(source, "scan/scan.cl");
    source_define(source, "SLAB_UNITS",
                  scan->in_one_pass ? scan_slab_units(source->facts, step, &source->tuning, method)
                                    : 0);
    source_line(source, "#define SUM_T %s",
                variable_type(step->code[step->accumulators[0].value].type, 1).text);
    rows_write(source, method);
    write_point_stores(source, method, 1);
    if (method->width > 1)
        write_point_stores(source, method, method->width);
}

enum status scan_take_lookback(struct launch *launch, int64_t all_tiles, size_t sum_bytes,
                               cl_mem *words)
{
    int64_t entry_words = divide_up((int64_t)sum_bytes, 4) * LOOKBACK_SPREAD;
    uint64_t size_bytes =
        (uint64_t)(LOOKBACK_START + 2 * all_tiles * entry_words) * sizeof(uint64_t);
    TRY(launch_scratch(launch, size_bytes, words));
    return launch_fill(launch, *words, 0, size_bytes, 0);
}

static enum status run_one_pass(struct launch *launch, const struct prepared *prepared,
                                const struct unit_spans *along, int64_t row_tiles)
{
    const struct row_method *method = (const void *)prepared->method;
    const struct tiled_scan_shape shape = {*along, divisor_of(row_tiles, prepared->index),
                                           step_rows(launch->step) * row_tiles};
    cl_mem words = NULL;
    TRY(scan_take_lookback(launch, shape.all_tiles,
                           accumulators_size(launch->step, prepared->index, 1), &words));
    struct kernel_call call = step_call(launch, prepared->program, "scan_one_pass");
    kernel_call_bytes(&call, &shape, sizeof(shape));
    kernel_call_memory(&call, words);
    return kernel_call_enqueue(&call, (size_t)shape.all_tiles, (size_t)method->group_size);
}

static enum status run(struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct snippet options =
        capped_options(launch->facts, tuning.scan_registers, tuning.group_size);
    const struct generator generator = {sizeof(struct scan_method), row_method_choose,
                                        write_program, .options = options.text};
    struct prepared *chosen = NULL;
    TRY(generator_choose(launch, &generator, &chosen));
    struct scan_method method = *(const struct scan_method *)chosen->method;
    struct row_shape tiled = rows_launch_shape(launch, &tuning, &method.rows);
    int64_t tiles = scan_cut_tiles(
        &tiled, &method.rows, scan_slab_units(launch->facts, launch->step, &tuning, &method.rows));
    method.in_one_pass = tiles > 0;
    generator_change_method(&generator, chosen, &method);

    struct row_launch rows;
    TRY(rows_begin(&rows, launch, &generator));
    if (method.in_one_pass)
        return run_one_pass(launch, rows.prepared, &tiled.along, tiles);
    if (rows.shape.parts > 1)
        TRY(rows_run_parts(&rows, "sum_parts"));
    return rows_run_parts(&rows, "scan");
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    const struct tuning tuning = tuning_of(facts);
    struct row_method method = {0};
    row_method_choose(step, &tuning, &method);
    struct row_shape shape = rows_shape(facts, step, &tuning, &method);
    int64_t tiles = scan_cut_tiles(&shape, &method, scan_slab_units(facts, step, &tuning, &method));
    if (tiles > 0)
        text_printf(out, "one pass, %d wide, %ld tiles", method.width, tiles);
    else
        rows_describe_method(facts, step, &tuning, &method, out);
}

const struct launcher scan_launcher = {run, describe};
