/* STEP_SORT, by the program kernels/order/sort.cl, which explains the algorithms. This file sizes
 * their work-groups and tiles, chooses one for each launch (kind_of), and launches its kernels:
 * sort_rows for short rows, sort_runs for a few longer ones, and sort_radix for all others. */
#include "device/opencl/steps/capped.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/order.h"
#include "kernels/order/shape.h"

enum {
    DIGITS = 256,
    RUN_LENGTH = 1024,
    /* Merging takes a search of each run for each point, so it pays only up to these limits. */
    MOST_RUNS = 32,
    MOST_MERGED_POINTS = 1 << 16,
    /* With more entries for each item, radix passes beat a bitonic network. */
    ITEM_ENTRIES = 8,
    /* A work-group of one item sorts longer rows sooner by radix passes. */
    SERIAL_MOST_ENTRIES = 256,
    SERIAL_TILE = 1 << 16,
    MOST_PART_TILES_LOG2 = 6,
    /* Where a key and its tag take more bytes, the wide_sort settings apply. */
    SMALL_POINT_BYTES = 4,
    /* A work-group of move_tiles grows in steps of this many items. */
    MOVE_GROUP_STEP = ORDER_MOST_GROUP / 2,
    /* sum_parts takes more lanes for a digit while each has more parts than this. */
    LANE_PARTS = 4,
};

enum sort_kind {
    SORT_ROWS,
    SORT_RUNS,
    SORT_RADIX,
};

/* The sizes that a program is compiled for. sort.cl has them under the same names in capitals. */
struct sort_sizes {
    int most_entries, move_group, item_keys, tile;
};

static int point_bytes(const struct step *step)
{
    return order_input_bytes(step, 0) + order_input_bytes(step, 1);
}

static int move_group_size(const struct step *step, const struct opencl_facts *facts,
                           const struct tuning *tuning)
{
    int group = order_group_size(tuning);
    if (group < ORDER_MOST_GROUP || point_bytes(step) <= SMALL_POINT_BYTES)
        return group;
    int wanted = (int)MIN((size_t)tuning->wide_sort_group, facts->max_group_size);
    return MAX(wanted - wanted % MOVE_GROUP_STEP, group);
}

static int count_item_keys(const struct step *step, const struct opencl_facts *facts,
                           const struct tuning *tuning, int move_group)
{
    /* Beside its tile, a pass keeps a count of each digit for each subgroup, an index for each
     * digit, and a word for each item. */
    int subgroups = move_group / order_subgroup_size(tuning);
    int64_t room_bytes = capped_local_bytes(facts, tuning) -
                         DIGITS * (int64_t)(subgroups * sizeof(uint32_t) + sizeof(int64_t)) -
                         move_group * (int64_t)sizeof(uint32_t);
    int wanted =
        point_bytes(step) > SMALL_POINT_BYTES ? tuning->wide_sort_items : tuning->sort_items;
    int item_keys = (int)MIN(wanted, room_bytes / move_group / point_bytes(step));
    /* count_digits divides the same tile among its own items, so that too must come out even. */
    int least = move_group % order_group_size(tuning) == 0 ? 1 : 2;
    return MAX(item_keys - item_keys % least, least);
}

static struct sort_sizes sizes_of(const struct step *step, const struct opencl_facts *facts,
                                  const struct tuning *tuning)
{
    int group = order_group_size(tuning);
    if (group == 1)
        return (struct sort_sizes){SERIAL_MOST_ENTRIES, 1, 1, SERIAL_TILE};
    int move_group = move_group_size(step, facts, tuning);
    int item_keys = count_item_keys(step, facts, tuning, move_group);
    return (struct sort_sizes){
        MIN(tuning->local_bytes / order_entry_bytes(step, tuning), ITEM_ENTRIES * group),
        move_group, item_keys, move_group * item_keys};
}

static bool writes_keys(const struct step *step)
{
    return step->n_whole_arrays == step->n_fused_inputs;
}

static void write_outputs(struct source *source)
{
    const struct step *step = source->step;
    source_define(source, "WRITES_KEYS", writes_keys(step));
    source_define(source, "HAS_TAGS", step->n_fused_inputs > 1);
    source_define(source, "PAIRED",
                  order_input_bytes(step, 0) == 4 && order_input_bytes(step, 1) == 4);
    if (writes_keys(step))
        order_write_output(source, "SORTED_KEYS", "raw_t", 0);
    if (step->n_fused_inputs == 1)
        return;
    order_write_output(source, "SORTED_TAGS", "long", step->n_whole_arrays - 1);
    source_line(source, "#define TAG %s",
                variable_type(step->code[step->fused_inputs[1]].type, 1).text);
    body_write_function(source, "load_tag", step->fused_inputs[1], 1, step->rank - 1, true);
}

static void write_program(struct source *source, const void *memory)
{
    (void)memory;
    struct sort_sizes sizes = sizes_of(source->step, source->facts, &source->tuning);
    source_set_program(source, "order/sort.cl");
    order_write(source);
    write_outputs(source);
    source_define(source, "MOST_ENTRIES", sizes.most_entries);
    source_define(source, "RUN_LENGTH", RUN_LENGTH);
    source_define(source, "MOVE_GROUP", sizes.move_group);
    source_define(source, "ITEM_KEYS", sizes.item_keys);
    source_define(source, "TILE", sizes.tile);
}

static enum sort_kind kind_of(const struct step *step, const struct opencl_facts *facts,
                              const struct tuning *tuning)
{
    int64_t length = step_row_length(step);
    bool can_merge = tuning->group_size > 1 && length <= (int64_t)MOST_RUNS * RUN_LENGTH &&
                     step_rows(step) * length <=
                         MOST_MERGED_POINTS / ORDER_MOST_GROUP * (int64_t)order_group_size(tuning);
    if (can_merge && length > RUN_LENGTH)
        return SORT_RUNS;
    return length <= sizes_of(step, facts, tuning).most_entries ? SORT_ROWS : SORT_RADIX;
}

static struct short_sort_shape short_shape(const struct launch *launch,
                                           const struct prepared *prepared)
{
    const struct step *step = launch->step;
    int64_t length = step_row_length(step);
    int64_t group_points =
        MIN(sizes_of(step, launch->facts, &prepared->tuning).most_entries, RUN_LENGTH);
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
    struct kernel_call call = step_call(launch, prepared->program, name);
    kernel_call_bytes(&call, shape, sizeof(*shape));
    if (runs)
        kernel_call_memory(&call, runs);
    return kernel_call_enqueue(&call, (size_t)n_groups,
                               (size_t)order_group_size(&prepared->tuning));
}

static enum status sort_rows(struct launch *launch, const struct prepared *prepared)
{
    struct short_sort_shape shape = short_shape(launch, prepared);
    return run_short(launch, prepared, "sort_rows", &shape, NULL,
                     divide_up(shape.rows, shape.group_rows));
}

static enum status sort_runs(struct launch *launch, const struct prepared *prepared)
{
    struct short_sort_shape shape = short_shape(launch, prepared);
    int64_t n_runs = shape.rows * shape.runs.value;
    int64_t run_bytes = (int64_t)RUN_LENGTH * order_entry_bytes(launch->step, &prepared->tuning);
    cl_mem runs = NULL;
    TRY(launch_scratch(launch, (uint64_t)(n_runs * run_bytes), &runs));
    TRY(run_short(launch, prepared, "sort_runs", &shape, runs, n_runs));
    return run_short(
        launch, prepared, "merge_runs", &shape, runs,
        divide_up(shape.rows * shape.length.value, order_group_size(&prepared->tuning)));
}

/* The scratch buffers of a radix sort, in the order in which all three of its kernels take them. */
enum radix_buffer {
    NEEDED,      /* This word has a bit for each pass that has to run. */
    TILE_COUNTS, /* Each tile has a count of each digit in the tiles before it in its part. */
    PART_COUNTS, /* Each part has a count of each digit, which sum_parts makes cumulative. */
    SPARE_KEYS,  /* Passes alternate between the spare buffers and the outputs. */
    FINAL_KEYS,  /* This stands in for the output of keys, where the step has none. */
    SPARE_TAGS,
    N_RADIX_BUFFERS
};

struct radix_launch {
    struct launch *launch;
    const struct prepared *prepared;
    int64_t rows;
    struct radix_shape shape;
    cl_mem buffers[N_RADIX_BUFFERS];
};

static int count_passes(const struct step *step)
{
    return (int)divide_up(step->params.order.key_bits, 8);
}

/* Parts get more tiles until there are no more parts than work-groups that keep the device busy. */
static struct radix_shape radix_shape(const struct launch *launch, const struct prepared *prepared)
{
    const struct step *step = launch->step;
    struct radix_shape shape = {.length = step_row_length(step),
                                .flip = order_flip(step),
                                .passes = count_passes(step),
                                .sum_lanes = 1};
    int64_t tiles = divide_up(shape.length, sizes_of(step, launch->facts, &prepared->tuning).tile);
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

static enum status radix_take_buffers(struct radix_launch *radix)
{
    const struct step *step = radix->launch->step;
    const struct radix_shape *shape = &radix->shape;
    int64_t moved = shape->passes > 1 ? radix->rows * shape->length : 0;
    const int64_t sizes_bytes[N_RADIX_BUFFERS] = {
        [NEEDED] = sizeof(uint32_t),
        [TILE_COUNTS] = radix->rows * shape->tiles.value * DIGITS * (int64_t)sizeof(uint32_t),
        [PART_COUNTS] =
            radix->rows * shape->parts.value * DIGITS * (int64_t)type_size(radix->prepared->index),
        [SPARE_KEYS] = moved * order_input_bytes(step, 0),
        [FINAL_KEYS] =
            writes_keys(step) || shape->passes < 3 ? 0 : moved * order_input_bytes(step, 0),
        [SPARE_TAGS] = moved * order_input_bytes(step, 1),
    };
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        TRY(launch_scratch(radix->launch, (uint64_t)sizes_bytes[i], &radix->buffers[i]));
    return launch_fill(radix->launch, radix->buffers[NEEDED], 0, sizeof(uint32_t), 0);
}

/* Launches one kernel of a pass, with `row_groups` work-groups for each row. */
static enum status radix_run(const struct radix_launch *radix, const char *name, int pass,
                             int64_t row_groups, int group_size)
{
    struct kernel_call call = step_call(radix->launch, radix->prepared->program, name);
    kernel_call_bytes(&call, &radix->shape, sizeof(radix->shape));
    kernel_call_int(&call, pass);
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        kernel_call_memory(&call, radix->buffers[i]);
    return kernel_call_enqueue(&call, (size_t)(radix->rows * row_groups), (size_t)group_size);
}

/* Every pass is enqueued, since only the device learns which of them are needed. */
static enum status sort_radix(struct launch *launch, const struct prepared *prepared)
{
    struct radix_launch radix = {launch, prepared, step_rows(launch->step),
                                 radix_shape(launch, prepared)};
    const struct radix_shape *shape = &radix.shape;
    int group = order_group_size(&prepared->tuning);
    int move_group = sizes_of(launch->step, launch->facts, &prepared->tuning).move_group;
    TRY(radix_take_buffers(&radix));
    for (int pass = 0; pass < shape->passes; pass++) {
        TRY(radix_run(&radix, "count_digits", pass, shape->parts.value, group));
        if (shape->parts.value > 1)
            TRY(radix_run(&radix, "sum_parts", pass, DIGITS * shape->sum_lanes / group, group));
        TRY(radix_run(&radix, "move_tiles", pass, shape->tiles.value, move_group));
    }
    return OK;
}

static enum status run(struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct snippet options =
        capped_options(launch->facts, tuning.sort_registers,
                       move_group_size(launch->step, launch->facts, &tuning));
    const struct generator generator = {.write = write_program, .options = options.text};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    enum sort_kind kind = kind_of(launch->step, launch->facts, &prepared->tuning);
    if (kind == SORT_ROWS)
        return sort_rows(launch, prepared);
    return kind == SORT_RUNS ? sort_runs(launch, prepared) : sort_radix(launch, prepared);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    enum sort_kind kind = kind_of(step, facts, &tuning);
    if (kind == SORT_RADIX)
        text_printf(out, "radix, %d-byte keys", count_passes(step));
    else
        text_printf(out, "%s", kind == SORT_ROWS ? "local rows" : "merged runs");
}

const struct launcher sort_launcher = {run, describe};
