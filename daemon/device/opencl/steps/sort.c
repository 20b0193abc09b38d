/* STEP_SORT, by the kernels in kernels/order/: in local memory for short rows, by merging runs for
 * a few longer ones, and otherwise by radix passes. One program has all three. */
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/order.h"

enum {
    DIGITS = 256,
    RUN_LENGTH = 1024,
    /* Merging takes a search of each run for each point. */
    MOST_RUNS = 32,
    MOST_MERGED_POINTS = 1 << 16,
    SERIAL_MOST_ENTRIES = 256, /* a lone item sorts longer rows sooner by radix */
    SERIAL_TILE = 1 << 16,
    MOST_PART_TILES_LOG2 = 6,
    LANE_PARTS = 4, /* the fewest that are worth a lane of sum_parts */
};

enum sort_kind {
    SORT_ROWS,
    SORT_RUNS,
    SORT_RADIX,
};

struct sort_method {
    int most_entries; /* of rows sorted in local memory */
    int items, tile;  /* the keys of one item of a radix pass, and of a work-group */
    int stage_bytes;
};

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct sort_method *method = memory;
    int group = order_group_size(tuning);
    if (group == 1) {
        *method = (struct sort_method){SERIAL_MOST_ENTRIES, 1, SERIAL_TILE};
        return;
    }
    int widest = MAX(order_root_bytes(step, 0), order_root_bytes(step, 1));
    method->most_entries = MIN(tuning->local_bytes / order_entry_bytes(step, tuning), 16 * group);
    method->items = MAX(MIN(tuning->sort_items, tuning->local_bytes / (group * widest)), 1);
    method->tile = group * method->items;
    method->stage_bytes = MAX(method->tile * widest, group * (int)sizeof(uint64_t));
}

static bool gives_keys(const struct step *step)
{
    return step->n_dense == step->n_roots;
}

static void write_outputs(struct source *source)
{
    const struct step *step = source->step;
    if (gives_keys(step))
        order_write_output(source, "SORTED_KEYS", "raw_t", 0);
    if (step->n_roots == 1)
        return;
    order_write_output(source, "SORTED_TAGS", "long", step->n_dense - 1);
    source_line(source, "#define TAG %s", value_type(step->code[step->roots[1]].type, 1).text);
    body_write_value_function(source, "tag", step->roots[1], 1, step->rank - 1, true);
}

static void write_program(struct source *source, const void *memory)
{
    const struct sort_method *method = memory;
    order_write(source);
    write_outputs(source);
    source_define(source, "MOST_ENTRIES", method->most_entries);
    source_define(source, "RUN_LENGTH", RUN_LENGTH);
    source_define(source, "ITEMS", method->items);
    source_define(source, "TILE", method->tile);
    source_define(source, "STAGE_WORDS", method->stage_bytes / (int)sizeof(uint64_t));
    source_include(source, "order/short.cl");
    source_include(source, "order/digits.cl");
    source_include_typed(source, "common/lanes.cl", "ulong");
    source_include(source, "order/count.cl");
    if (source->tuning.group_size == 1) {
        source_include(source, "order/move_serial.cl");
        return;
    }
    bool has_warps = source->tuning.group_size >= ORDER_MOST_TEAM && source_has_ptx(source, 30);
    source_include(source, has_warps ? "nvidia/peers.cl" : "order/peers.cl");
    source_include(source, "order/move.cl");
}

static enum sort_kind kind_of(const struct step *step, const struct tuning *tuning,
                              const struct sort_method *method)
{
    int64_t length = step_row_length(step);
    bool can_merge = tuning->group_size > 1 && length <= (int64_t)MOST_RUNS * RUN_LENGTH &&
                     step_rows(step) * length <=
                         MOST_MERGED_POINTS / ORDER_MOST_GROUP * (int64_t)order_group_size(tuning);
    if (can_merge && length > RUN_LENGTH)
        return SORT_RUNS;
    return length <= method->most_entries ? SORT_ROWS : SORT_RADIX;
}

static struct short_sort_shape short_shape(const struct step *step, const struct prepared *prepared)
{
    int64_t length = step_row_length(step);
    int64_t group_points =
        MIN(((const struct sort_method *)prepared->method)->most_entries, RUN_LENGTH);
    return (struct short_sort_shape){.length = divisor_of(length, prepared->index),
                                     .runs =
                                         divisor_of(divide_up(length, RUN_LENGTH), prepared->index),
                                     .rows = step_rows(step),
                                     .group_rows = MAX(group_points / length, 1),
                                     .flip = order_flip(step)};
}

/* `runs` is NULL for the kernel that takes none. */
static enum status run_short(struct launch *launch, const struct prepared *prepared,
                             const char *name, const struct short_sort_shape *shape, cl_mem runs,
                             int64_t n_groups)
{
    struct call call = step_call(launch, prepared->program, name);
    call_bytes(&call, shape, sizeof(*shape));
    if (runs)
        call_memory(&call, runs);
    return call_enqueue(&call, (size_t)n_groups, (size_t)order_group_size(&prepared->tuning));
}

static enum status sort_rows(struct launch *launch, const struct prepared *prepared)
{
    struct short_sort_shape shape = short_shape(launch->step, prepared);
    return run_short(launch, prepared, "sort_rows", &shape, NULL,
                     divide_up(shape.rows, shape.group_rows));
}

static enum status sort_runs(struct launch *launch, const struct prepared *prepared)
{
    struct short_sort_shape shape = short_shape(launch->step, prepared);
    int64_t n_runs = shape.rows * shape.runs.value;
    int64_t run_bytes = (int64_t)RUN_LENGTH * order_entry_bytes(launch->step, &prepared->tuning);
    cl_mem runs = NULL;
    TRY(launch_scratch(launch, (uint64_t)(n_runs * run_bytes), &runs));
    TRY(run_short(launch, prepared, "sort_runs", &shape, runs, n_runs));
    return run_short(
        launch, prepared, "merge_runs", &shape, runs,
        divide_up(shape.rows * shape.length.value, order_group_size(&prepared->tuning)));
}

/* In the order of the kernels' PASS_PARAMS. */
enum radix_buffer {
    NEEDED,
    TILE_COUNTS,
    PART_COUNTS,
    SPARE_KEYS,
    FINAL_KEYS,
    SPARE_TAGS,
    N_RADIX_BUFFERS
};

struct radix {
    struct launch *launch;
    const struct prepared *prepared;
    int64_t rows;
    struct radix_shape shape;
    cl_mem buffers[N_RADIX_BUFFERS];
};

static int count_passes(const struct step *step)
{
    return (int)divide_up(step->params[ORDER_BITS], 8);
}

static struct radix_shape radix_shape(const struct launch *launch, const struct prepared *prepared)
{
    const struct step *step = launch->step;
    struct radix_shape shape = {.length = step_row_length(step),
                                .flip = order_flip(step),
                                .passes = count_passes(step),
                                .sum_lanes = 1};
    int64_t tiles = divide_up(shape.length, ((const struct sort_method *)prepared->method)->tile);
    int64_t wanted = (int64_t)launch->facts->compute_units * prepared->tuning.groups_per_unit;
    while (shape.part_tiles_log2 < MOST_PART_TILES_LOG2 &&
           (step_rows(step) * tiles) >> shape.part_tiles_log2 > wanted)
        shape.part_tiles_log2++;
    int64_t parts = divide_up(tiles, INT64_C(1) << shape.part_tiles_log2);
    while (shape.sum_lanes < order_group_size(&prepared->tuning) &&
           shape.sum_lanes * LANE_PARTS < parts)
        shape.sum_lanes *= 2;
    shape.lane_parts = divide_up(parts, shape.sum_lanes);
    shape.tiles = divisor_of(tiles, prepared->index);
    shape.parts = divisor_of(parts, prepared->index);
    return shape;
}

static enum status radix_take_buffers(struct radix *radix)
{
    const struct step *step = radix->launch->step;
    const struct radix_shape *shape = &radix->shape;
    int64_t moved = shape->passes > 1 ? radix->rows * shape->length : 0;
    const int64_t sizes_bytes[N_RADIX_BUFFERS] = {
        [NEEDED] = sizeof(uint32_t),
        [TILE_COUNTS] = radix->rows * shape->tiles.value * DIGITS * (int64_t)sizeof(uint32_t),
        [PART_COUNTS] =
            radix->rows * shape->parts.value * DIGITS * (int64_t)type_size(radix->prepared->index),
        [SPARE_KEYS] = moved * order_root_bytes(step, 0),
        [FINAL_KEYS] =
            gives_keys(step) || shape->passes < 3 ? 0 : moved * order_root_bytes(step, 0),
        [SPARE_TAGS] = moved * order_root_bytes(step, 1),
    };
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        TRY(launch_scratch(radix->launch, (uint64_t)sizes_bytes[i], &radix->buffers[i]));
    return launch_fill(radix->launch, radix->buffers[NEEDED], 0, sizeof(uint32_t), 0);
}

static enum status radix_run(const struct radix *radix, const char *name, int pass,
                             int64_t row_groups)
{
    struct call call = step_call(radix->launch, radix->prepared->program, name);
    call_bytes(&call, &radix->shape, sizeof(radix->shape));
    call_int(&call, pass);
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        call_memory(&call, radix->buffers[i]);
    return call_enqueue(&call, (size_t)(radix->rows * row_groups),
                        (size_t)order_group_size(&radix->prepared->tuning));
}

static enum status sort_radix(struct launch *launch, const struct prepared *prepared)
{
    struct radix radix = {launch, prepared, step_rows(launch->step), radix_shape(launch, prepared)};
    const struct radix_shape *shape = &radix.shape;
    TRY(radix_take_buffers(&radix));
    for (int pass = 0; pass < shape->passes; pass++) {
        TRY(radix_run(&radix, "count_digits", pass, shape->parts.value));
        if (shape->parts.value > 1)
            TRY(radix_run(&radix, "sum_parts", pass,
                          DIGITS * shape->sum_lanes / order_group_size(&prepared->tuning)));
        TRY(radix_run(&radix, "move_tiles", pass, shape->tiles.value));
    }
    return OK;
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct sort_method), choose, write_program};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    enum sort_kind kind = kind_of(launch->step, &prepared->tuning, (const void *)prepared->method);
    if (kind == SORT_ROWS)
        return sort_rows(launch, prepared);
    return kind == SORT_RUNS ? sort_runs(launch, prepared) : sort_radix(launch, prepared);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    struct sort_method method = {0};
    choose(step, &tuning, &method);
    enum sort_kind kind = kind_of(step, &tuning, &method);
    if (kind == SORT_RADIX)
        text_printf(out, "radix, %d-byte keys", count_passes(step));
    else
        text_printf(out, "%s", kind == SORT_ROWS ? "local rows" : "merged runs");
}

const struct launcher sort_launcher = {run, describe};
