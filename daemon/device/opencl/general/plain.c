/* Plain arrays: where they lie, and how a step's expressions become them. */
#include "device/opencl/general/synthetic.h"

static struct access row_major(const struct step *step, int rank)
{
    struct access access = {0};
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        access.strides[axis] = stride;
        stride *= step->dims[axis];
    }
    return access;
}

struct access access_of_points(const struct step *step)
{
    return row_major(step, step->rank);
}

struct access access_of_rows(const struct step *step)
{
    return row_major(step, step->row_rank);
}

enum status plain_scratch(struct launch *launch, enum type type, int64_t count,
                          struct plain_array *array)
{
    *array = (struct plain_array){.type = type};
    return launch_scratch(launch, (uint64_t)count * type_size(type), &array->memory);
}

struct plain_array plain_whole_array(const struct launch *launch, int number)
{
    int slot = launch->step->whole_arrays[number];
    return (struct plain_array){launch->slots[slot].memory, launch->slots[slot].offset,
                                launch->step->slots[slot].type};
}

static bool is_plain(const struct step *step, const struct instr *instr)
{
    if (instr->kind != INSTR_LOAD || step->slots[instr->slot].use != SLOT_READ)
        return false;
    const struct access plain = access_of_points(step);
    for (int axis = 0; axis < step->rank; axis++)
        if (step->dims[axis] > 1 && step->accesses[instr->ref].strides[axis] != plain.strides[axis])
            return false;
    return true;
}

static enum status make_plain(struct synthetic *synthetic, int value, struct plain_array *array)
{
    const struct step *step = &synthetic->step;
    const struct instr *instr = &step->code[value];
    if (is_plain(step, instr)) {
        const struct bound_slot *binding = &synthetic->bindings[instr->slot];
        *array = (struct plain_array){
            binding->memory, binding->offset + step->accesses[instr->ref].offset, instr->type};
        return OK;
    }
    TRY(plain_scratch(synthetic->launch, instr->type, step_rows(step), array));
    synthetic_store(synthetic, value, *array, access_of_points(step), false);
    return OK;
}

enum status synthetic_make_plain(struct synthetic *synthetic, int count, const int *values,
                                 struct plain_array *arrays)
{
    for (int i = 0; i < count; i++) {
        int same = 0;
        while (values[same] != values[i])
            same++;
        if (same < i)
            arrays[i] = arrays[same];
        else
            TRY(make_plain(synthetic, values[i], &arrays[i]));
    }
    return OK;
}

enum status plain_fused_inputs(struct launch *launch, int first_moved, struct plain_array *arrays)
{
    const struct step *step = launch->step;
    struct synthetic map;
    int values[SYNTHETIC_MAX_OPERANDS];
    if (step->n_fused_inputs > SYNTHETIC_MAX_OPERANDS || step->n_code > SYNTHETIC_MAX_CODE)
        return general_decline(launch);
    synthetic_derive(&map, launch);
    for (int i = 0; i < step->n_fused_inputs; i++) {
        values[i] = step->fused_inputs[i];
        if (i >= first_moved && step->code[values[i]].type == TYPE_BOOL)
            values[i] = synthetic_cast(&map, values[i], TYPE_U8);
    }
    TRY(synthetic_make_plain(&map, step->n_fused_inputs, values, arrays));
    return synthetic_interpret(&map);
}
