/* STEP_SORT, by the kernels in kernels/order/: in local memory for short rows, by merging runs for
 * a few longer ones, and otherwise by radix passes. One program has all three. */
#include "device/opencl/steps/capped.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/order.h"

enum {
    DIGITS = 256,
    RUN_LENGTH = 1024,
    /* Merging takes a search of each run for each point. */
    MOST_RUNS = 32,
    MOST_MERGED_POINTS = 1 << 16,
    ITEM_ENTRIES = 8,          /* with more for each item, radix passes beat a bitonic network */
    SERIAL_MOST_ENTRIES = 256, /* a lone item sorts longer rows sooner by radix */
    SERIAL_TILE = 1 << 16,
    MOST_PART_TILES_LOG2 = 6,
    NARROW_POINT_BYTES = 4, /* a sort is wide if a key and its tag take more */
    MOVERS_STEP = ORDER_MOST_GROUP / 2,
    LANE_PARTS = 4, /* the fewest that are worth a lane of sum_parts */
};

enum sort_kind {
    SORT_ROWS,
    SORT_RUNS,
    SORT_RADIX,
};

/* The most that the work-groups of a device's program take on. */
struct sort_sizes {
    int most_entries; /* of rows sorted in local memory */
    int movers;       /* the items of a work-group that moves a tile in a radix pass */
    int items, tile;  /* the keys of each of those, and of all */
};

static int point_bytes(const struct step *step)
{
    return order_input_bytes(step, 0) + order_input_bytes(step, 1);
}

static int count_movers(const struct step *step, const struct opencl_facts *facts,
                        const struct tuning *tuning)
{
    int group = order_group_size(tuning);
    if (group < ORDER_MOST_GROUP || point_bytes(step) <= NARROW_POINT_BYTES)
        return group;
    int wanted = (int)MIN((size_t)tuning->wide_sort_group, facts->max_group_size);
    return MAX(wanted - wanted % MOVERS_STEP, group);
}

static int count_items(const struct step *step, const struct opencl_facts *facts,
                       const struct tuning *tuning, int movers)
{
    /* Beside its tile, a pass keeps a count of each digit for each subgroup, an index for each
     * digit, and a word for each item. */
    int subgroups = movers / order_subgroup_size(tuning);
    int64_t room_bytes = capped_local_bytes(facts, tuning) -
                         DIGITS * (int64_t)(subgroups * sizeof(uint32_t) + sizeof(int64_t)) -
                         movers * (int64_t)sizeof(uint32_t);
    int wanted =
        point_bytes(step) > NARROW_POINT_BYTES ? tuning->wide_sort_items : tuning->sort_items;
    int items = (int)MIN(wanted, room_bytes / movers / point_bytes(step));
    /* The work-group that counts a tile also takes it in equal shares. */
    int least = movers % order_group_size(tuning) == 0 ? 1 : 2;
    return MAX(items - items % least, least);
}

static struct sort_sizes sizes_of(const struct step *step, const struct opencl_facts *facts,
                                  const struct tuning *tuning)
{
    int group = order_group_size(tuning);
    if (group == 1)
        return (struct sort_sizes){SERIAL_MOST_ENTRIES, 1, 1, SERIAL_TILE};
    int movers = count_movers(step, facts, tuning);
    int items = count_items(step, facts, tuning, movers);
    return (struct sort_sizes){
        MIN(tuning->local_bytes / order_entry_bytes(step, tuning), ITEM_ENTRIES * group), movers,
        items, movers * items};
}

static bool gives_keys(const struct step *step)
{
    return step->n_whole_arrays == step->n_fused_inputs;
}

static void write_outputs(struct source *source)
{
    const struct step *step = source->step;
    if (gives_keys(step))
        order_write_output(source, "SORTED_KEYS", "raw_t", 0);
    if (step->n_fused_inputs == 1)
        return;
    order_write_output(source, "SORTED_TAGS", "long", step->n_whole_arrays - 1);
    source_line(source, "#define TAG %s",
                variable_type(step->code[step->fused_inputs[1]].type, 1).text);
    body_write_function(source, "tag", step->fused_inputs[1], 1, step->rank - 1, true);
}

static bool has_warps(const struct source *source)
{
    return source->tuning.group_size >= ORDER_MOST_SUBGROUP && source_has_ptx(source, 30);
}

/* Comes last in the program, as its work-group has a size of its own. */
static void write_move(struct source *source, int movers)
{
    const struct step *step = source->step;
    source_line(source, "#undef GROUP\n#define GROUP %d\n#define SCAN_ITEMS GROUP", movers);
    source_define(source, "PAIRED",
                  order_input_bytes(step, 0) == 4 && order_input_bytes(step, 1) == 4);
    source_include(source, "common/capped.cl");
    source_include_typed(source, "common/group_scan.cl", "ulong");
    source_include(source, has_warps(source) ? "order/peers_nvidia.cl" : "order/peers.cl");
    source_include(source, "order/radix_move.cl");
}

static void write_program(struct source *source, const void *memory)
{
    (void)memory;
    struct sort_sizes sizes = sizes_of(source->step, source->facts, &source->tuning);
    order_write(source);
    write_outputs(source);
    source_define(source, "MOST_ENTRIES", sizes.most_entries);
    source_define(source, "RUN_LENGTH", RUN_LENGTH);
    source_define(source, "ITEMS", sizes.items);
    source_define(source, "TILE", sizes.tile);
    source_include(source, "order/sort_short.cl");
    if (has_warps(source))
        source_include(source, "order/byte_nvidia.cl");
    source_include(source, "order/radix.cl");
    source_include_typed(source, "common/lane_join.cl", "ulong");
    source_include(source, "order/radix_count.cl");
    if (source->tuning.group_size == 1)
        source_include(source, "order/radix_move_serial.cl");
    else
        write_move(source, sizes.movers);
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
    return (int)divide_up(step->params.order.key_bits, 8);
}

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
        [SPARE_KEYS] = moved * order_input_bytes(step, 0),
        [FINAL_KEYS] =
            gives_keys(step) || shape->passes < 3 ? 0 : moved * order_input_bytes(step, 0),
        [SPARE_TAGS] = moved * order_input_bytes(step, 1),
    };
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        TRY(launch_scratch(radix->launch, (uint64_t)sizes_bytes[i], &radix->buffers[i]));
    return launch_fill(radix->launch, radix->buffers[NEEDED], 0, sizeof(uint32_t), 0);
}

static enum status radix_run(const struct radix *radix, const char *name, int pass,
                             int64_t row_groups, int group_size)
{
    struct kernel_call call = step_call(radix->launch, radix->prepared->program, name);
    kernel_call_bytes(&call, &radix->shape, sizeof(radix->shape));
    kernel_call_int(&call, pass);
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        kernel_call_memory(&call, radix->buffers[i]);
    return kernel_call_enqueue(&call, (size_t)(radix->rows * row_groups), (size_t)group_size);
}

static enum status sort_radix(struct launch *launch, const struct prepared *prepared)
{
    struct radix radix = {launch, prepared, step_rows(launch->step), radix_shape(launch, prepared)};
    const struct radix_shape *shape = &radix.shape;
    int group = order_group_size(&prepared->tuning);
    int movers = sizes_of(launch->step, launch->facts, &prepared->tuning).movers;
    TRY(radix_take_buffers(&radix));
    for (int pass = 0; pass < shape->passes; pass++) {
        TRY(radix_run(&radix, "count_digits", pass, shape->parts.value, group));
        if (shape->parts.value > 1)
            TRY(radix_run(&radix, "sum_parts", pass, DIGITS * shape->sum_lanes / group, group));
        TRY(radix_run(&radix, "move_tiles", pass, shape->tiles.value, movers));
    }
    return OK;
}

static enum status run(struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct snippet options = capped_options(
        launch->facts, tuning.sort_registers, count_movers(launch->step, launch->facts, &tuning));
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
