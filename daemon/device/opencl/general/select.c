/* The general way of STEP_SELECT: plain keys, widened to one of four types, and a plain mask. */
#include "device/opencl/general/launchers.h"
#include "device/opencl/general/synthetic.h"
#include "device/opencl/steps/launchers.h"

enum {
    SAMPLE_LENGTH = 1 << 20 /* long enough to take both kernels */
};

struct plain_select {
    int64_t rows, length, wanted;
    bool descending, has_mask;
    struct plain_array keys, mask, found_keys, positions, counts;
};

static enum type widened(enum type type)
{
    if (type_size(type) == sizeof(uint64_t))
        return type;
    return type_is_float(type) ? TYPE_F32 : TYPE_I64;
}

static int binary(struct synthetic *plain, enum op op, int a, int b)
{
    return synthetic_op(plain, op, plain->code[a].type, a, b, NO_INSTR);
}

static int integer(struct synthetic *plain, enum type type, int64_t value)
{
    return synthetic_scalar(plain, type, (union scalar){.i = value});
}

/* Scalars stand for the rows' stride and for whether there is a mask, so that neither shapes the
 * program. With no mask, one byte of the keys is read in its place. */
static enum status select_plain(struct launch *launch, const struct plain_select *selection)
{
    const struct plain_array no_mask = {selection->keys.memory, .type = TYPE_BOOL};
    struct synthetic plain;
    synthetic_begin(&plain, launch, STEP_SELECT, 2, 1,
                    (const int64_t[]){selection->rows, selection->length});
    plain.step.params.order.descending = selection->descending;
    int row = synthetic_index(&plain, (struct access){.strides = {1, 0}});
    int start = binary(&plain, OP_MUL, row, integer(&plain, TYPE_I64, selection->length));
    int point =
        binary(&plain, OP_ADD, start, synthetic_index(&plain, (struct access){.strides = {0, 1}}));
    synthetic_fused_input(&plain, synthetic_fetch(&plain, selection->keys, point));
    int flag =
        binary(&plain, OP_AND, point, integer(&plain, TYPE_I64, selection->has_mask ? -1 : 0));
    flag = synthetic_fetch(&plain, selection->has_mask ? selection->mask : no_mask, flag);
    synthetic_fused_input(
        &plain, binary(&plain, OP_OR, flag, integer(&plain, TYPE_BOOL, !selection->has_mask)));

    int64_t n_found = selection->rows * selection->wanted;
    synthetic_whole_array(&plain, selection->found_keys, SLOT_WRITE, n_found);
    synthetic_whole_array(&plain, selection->positions, SLOT_WRITE, n_found);
    synthetic_whole_array(&plain, selection->counts, SLOT_WRITE, selection->rows);
    return synthetic_run(&plain, &select_launcher);
}

static enum status make_inputs_plain(struct launch *launch, struct plain_select *selection)
{
    const struct step *step = launch->step;
    struct synthetic map;
    synthetic_derive(&map, launch);
    int key = step->fused_inputs[0];
    const int values[] = {synthetic_cast(&map, key, widened(step->code[key].type)),
                          step->fused_inputs[step->n_fused_inputs - 1]};
    struct plain_array arrays[ARRAY_LEN(values)] = {0};
    TRY(synthetic_make_plain(&map, step->n_fused_inputs, values, arrays));
    selection->keys = arrays[0];
    selection->mask = arrays[1];
    return synthetic_interpret(&map);
}

static enum status narrow(struct launch *launch, struct plain_array from, struct plain_array to,
                          int64_t count)
{
    struct synthetic map;
    synthetic_begin_plain(&map, launch, STEP_MAP, count);
    const struct access all = access_of_points(&map.step);
    synthetic_store(&map, synthetic_cast(&map, synthetic_load(&map, from, all), to.type), to, all,
                    false);
    return synthetic_interpret(&map);
}

static enum status run(struct launch *launch)
{
    const struct step *step = launch->step;
    const struct plain_array found_keys = plain_whole_array(launch, 0);
    const int64_t n_found = step->slots[step->whole_arrays[0]].count;
    struct plain_select selection = {
        .rows = step_rows(step),
        .length = step_row_length(step),
        .wanted = n_found / step_rows(step),
        .descending = step->params.order.descending,
        .has_mask = step->n_fused_inputs > 1,
        .found_keys = found_keys,
        .positions = plain_whole_array(launch, 1),
        .counts = plain_whole_array(launch, 2),
    };
    TRY(make_inputs_plain(launch, &selection));
    if (selection.keys.type == found_keys.type)
        return select_plain(launch, &selection);
    TRY(plain_scratch(launch, selection.keys.type, n_found, &selection.found_keys));
    TRY(select_plain(launch, &selection));
    return narrow(launch, selection.found_keys, found_keys, n_found);
}

static enum status request_programs(struct launch *launch)
{
    static const enum type types[] = {TYPE_F32, TYPE_F64, TYPE_I64, TYPE_U64};
    for (size_t i = 0; i < ARRAY_LEN(types); i++) {
        const struct plain_array keys = {.type = types[i]}, numbers = {.type = TYPE_I64};
        const struct plain_select sample = {1,
                                            SAMPLE_LENGTH,
                                            1,
                                            .keys = keys,
                                            .found_keys = keys,
                                            .positions = numbers,
                                            .counts = numbers};
        TRY(select_plain(launch, &sample));
    }
    return OK;
}

const struct general_launcher general_select = {run, request_programs};
