/* Launches kernels/order/radix.cl, which explains the algorithm, and sizes its tiles. */
#include "device/opencl/steps/capped.h"
#include "device/opencl/steps/order/sort.h"

enum {
    DIGITS = 256,
    SERIAL_TILE = 1 << 16,
    MOST_PART_TILES_LOG2 = 6,
    /* Where a code and its tag take more bytes, the wide_sort settings apply. */
    SMALL_POINT_BYTES = 4,
    /* A work-group of move_tiles grows in steps of this many items. */
    MOVE_GROUP_STEP = ORDER_MOST_GROUP / 2,
    /* sum_parts takes more lanes for a digit while each has more parts than this. */
    LANE_PARTS = 4,
};

/* All that shapes the program. radix.cl has the last five under the same names in capitals. */
struct radix_method {
    int code_bytes;
    int tag_bytes; /* 0 for no tags */
    int moves_floats, looks_back, move_group, item_keys, tile;
};

/* In the order in which all three kernels take them. */
enum radix_buffer {
    NEEDED,      /* This word has a bit for each pass that has to run; see also row_counts. */
    TILE_COUNTS, /* Each tile has a count of each digit in the tiles before it in its part. */
    PART_COUNTS, /* Each part has a count of each digit, which sum_parts makes cumulative. */
    GIVEN_KEYS,
    GIVEN_TAGS,
    SPARE_KEYS, /* Passes alternate between the spare buffers and the final ones. */
    FINAL_KEYS, /* This is the output of keys, or scratch memory where the step has none. */
    SPARE_TAGS,
    FINAL_TAGS,
    POSTS, /* Each tile that looks back has a word for each digit. */
    N_RADIX_BUFFERS
};

struct radix_launch {
    const struct sort *sort;
    struct radix_method method;
    struct radix_shape shape;
    struct compiled_program *program;
    cl_mem buffers[N_RADIX_BUFFERS];
};

static int move_group_size(const struct sort *sort, int point_bytes)
{
    int group = order_group_size(&sort->tuning);
    if (group < ORDER_MOST_GROUP)
        return group;
    int wanted =
        point_bytes > SMALL_POINT_BYTES ? sort->tuning.wide_sort_group : sort->tuning.sort_group;
    wanted = (int)MIN((size_t)wanted, sort->launch->facts->max_group_size);
    return MAX(wanted - wanted % MOVE_GROUP_STEP, group);
}

static int count_item_keys(const struct sort *sort, int point_bytes, int move_group)
{
    const struct tuning *tuning = &sort->tuning;
    /* Beside its tile, a pass keeps a count of each digit for each subgroup, an index for each
     * digit, and a word for each item. */
    int subgroups = move_group / order_subgroup_size(tuning);
    int64_t room_bytes = capped_local_bytes(sort->launch->facts, tuning) -
                         DIGITS * (int64_t)(subgroups * sizeof(uint32_t) + sizeof(int64_t)) -
                         move_group * (int64_t)sizeof(uint32_t);
    int wanted = point_bytes > SMALL_POINT_BYTES ? tuning->wide_sort_items : tuning->sort_items;
    int item_keys = (int)MIN(wanted, room_bytes / move_group / point_bytes);
    /* count_digits divides the same tile among its own items, so that too must come out even. */
    int least = move_group % order_group_size(tuning) == 0 ? 1 : 2;
    return MAX(item_keys - item_keys % least, least);
}

static struct radix_method method_of(const struct sort *sort)
{
    const struct sort_arrays *arrays = &sort->arrays;
    struct radix_method method = {
        .code_bytes = order_code_bytes(arrays->format),
        .tag_bytes = arrays->gives_tags ? (int)type_size(sort->index) : 0,
        .moves_floats = arrays->gives_keys && arrays->format.infinity,
        .move_group = 1,
        .item_keys = 1,
        .tile = SERIAL_TILE,
    };
    if (order_group_size(&sort->tuning) == 1)
        return method;
    int point_bytes = method.code_bytes + method.tag_bytes;
    method.move_group = move_group_size(sort, point_bytes);
    method.item_keys = count_item_keys(sort, point_bytes, method.move_group);
    method.tile = method.move_group * method.item_keys;
    method.looks_back = sort->tuning.sort_lookback && sort->index == TYPE_I32 &&
                        groups_can_wait(sort->launch->facts);
    return method;
}

static void write_program(struct source *source, const void *memory)
{
    const struct radix_method *method = memory;
    source_set_program(source, "order/radix.cl");
    order_write(source, method->code_bytes);
    source_define(source, "MOVES_FLOATS", method->moves_floats);
    source_define(source, "LOOKS_BACK", method->looks_back);
    source_define(source, "HAS_TAGS", method->tag_bytes > 0);
    source_define(source, "PAIRED", method->code_bytes == 4 && method->tag_bytes == 4);
    source_define(source, "MOVE_GROUP", method->move_group);
    source_define(source, "ITEM_KEYS", method->item_keys);
    source_define(source, "TILE", method->tile);
}

static enum status find_program(struct radix_launch *radix)
{
    const struct sort *sort = radix->sort;
    const struct snippet options =
        capped_options(sort->launch->facts, sort->tuning.sort_registers, radix->method.move_group);
    const struct generator generator = {
        .method_bytes = sizeof(radix->method), .write = write_program, .options = options.text};
    return generator_shared_program(sort->launch, &generator, &radix->method, STEP_SORT,
                                    sort->index, &radix->program);
}

/* Parts get more tiles until there are no more parts than work-groups that keep the device busy. */
static struct radix_shape shape_of(const struct sort *sort, int tile)
{
    struct radix_shape shape = {
        .arrays = sort->arrays, .length = sort->length, .passes = sort->passes, .sum_lanes = 1};
    int64_t tiles = divide_up(shape.length, tile);
    int64_t wanted = (int64_t)sort->launch->facts->compute_units * sort->tuning.groups_per_unit;
    while (shape.part_tiles_log2 < MOST_PART_TILES_LOG2 &&
           (sort->rows * tiles) >> shape.part_tiles_log2 > wanted)
        shape.part_tiles_log2++;
    int64_t parts = divide_up(tiles, INT64_C(1) << shape.part_tiles_log2);
    while (shape.sum_lanes < order_group_size(&sort->tuning) &&
           shape.sum_lanes * LANE_PARTS < parts)
        shape.sum_lanes *= 2;
    shape.lane_parts = divide_up(parts, shape.sum_lanes);
    shape.tiles = divisor_of(tiles, sort->index);
    shape.parts = divisor_of(parts, sort->index);
    return shape;
}

static enum status take(struct radix_launch *radix, enum radix_buffer buffer, int64_t count,
                        int64_t size_bytes)
{
    return launch_scratch(radix->sort->launch, (uint64_t)(count * size_bytes),
                          &radix->buffers[buffer]);
}

static enum status take_zeroed(struct radix_launch *radix, enum radix_buffer buffer, int64_t count,
                               int64_t size_bytes)
{
    TRY(take(radix, buffer, count, size_bytes));
    return launch_fill(radix->sort->launch, radix->buffers[buffer], 0,
                       (uint64_t)(count * size_bytes), 0);
}

static enum status take_buffers(struct radix_launch *radix)
{
    const struct sort *sort = radix->sort;
    int64_t moved = sort->passes > 1 ? sort->rows * sort->length : 0;
    int64_t key_bytes = sort->arrays.format.size_bytes, counts = sort->rows * DIGITS;
    TRY(take(radix, TILE_COUNTS, counts * radix->shape.tiles.value, sizeof(uint32_t)));
    TRY(take(radix, PART_COUNTS, counts * radix->shape.parts.value,
             (int64_t)type_size(sort->index)));
    TRY(take(radix, SPARE_KEYS, moved, key_bytes));
    TRY(take(radix, SPARE_TAGS, moved, radix->method.tag_bytes));
    if (!sort->arrays.gives_keys)
        TRY(take(radix, FINAL_KEYS, sort->passes > 2 ? moved : 0, key_bytes));
    if (!radix->method.looks_back)
        return take_zeroed(radix, NEEDED, 1, sizeof(uint32_t));
    TRY(take_zeroed(radix, POSTS, counts * radix->shape.tiles.value, sizeof(uint64_t)));
    return take_zeroed(radix, NEEDED, RADIX_MOST_PASSES * (1 + counts), sizeof(uint32_t));
}

/* Launches one kernel of a pass, with `row_groups` work-groups for each row. */
static enum status run_kernel(const struct radix_launch *radix, const char *name, int pass,
                              int64_t row_groups, int group_size)
{
    struct kernel_call call = kernel_call_begin(radix->sort->launch, radix->program, name);
    kernel_call_bytes(&call, &radix->shape, sizeof(radix->shape));
    kernel_call_int(&call, pass);
    for (int i = 0; i < N_RADIX_BUFFERS; i++)
        kernel_call_memory(&call, radix->buffers[i]);
    return kernel_call_enqueue(&call, (size_t)(radix->sort->rows * row_groups), (size_t)group_size);
}

/* Every pass is enqueued, since only the device learns which of them are needed. */
enum status sort_radix(const struct sort *sort)
{
    const struct radix_method method = method_of(sort);
    struct radix_launch radix = {sort, method, shape_of(sort, method.tile),
                                 .buffers = {[GIVEN_KEYS] = sort->keys,
                                             [GIVEN_TAGS] = sort->tags,
                                             [FINAL_KEYS] = sort->sorted_keys,
                                             [FINAL_TAGS] = sort->sorted_tags}};
    const struct radix_shape *shape = &radix.shape;
    int group = order_group_size(&sort->tuning);
    TRY(find_program(&radix));
    TRY(take_buffers(&radix));
    for (int pass = 0; pass < shape->passes; pass++) {
        bool counts = pass == 0 || !method.looks_back;
        if (counts)
            TRY(run_kernel(&radix, "count_digits", pass, shape->parts.value, group));
        if (counts && shape->parts.value > 1)
            TRY(run_kernel(&radix, "sum_parts", pass, DIGITS * shape->sum_lanes / group, group));
        TRY(run_kernel(&radix, "move_tiles", pass, shape->tiles.value, method.move_group));
    }
    return OK;
}
