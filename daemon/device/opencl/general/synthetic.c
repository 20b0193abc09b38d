/* Puts synthetic steps together, and runs them in place of a launch's own step. */
#include "device/opencl/general/synthetic.h"

#include <string.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/general/interpreter.h"

void synthetic_begin(struct synthetic *synthetic, struct launch *launch, enum step_kind kind,
                     int rank, int row_rank, const int64_t *dims)
{
    synthetic->launch = launch;
    synthetic->overflowed = false;
    synthetic->step = (struct step){
        .kind = kind,
        .rank = rank,
        .row_rank = row_rank,
        .code = synthetic->code,
        .accesses = synthetic->accesses,
        .slots = synthetic->slots,
        .scalar_types = synthetic->scalar_types,
        .accumulators = synthetic->accumulators,
        .stores = synthetic->stores,
        .fused_inputs = synthetic->fused_inputs,
        .whole_arrays = synthetic->whole_arrays,
    };
    memcpy(synthetic->step.dims, dims, (size_t)rank * sizeof(*dims));
}

void synthetic_begin_plain(struct synthetic *synthetic, struct launch *launch, enum step_kind kind,
                           int64_t n_points)
{
    synthetic_begin(synthetic, launch, kind, 1, 1, &n_points);
}

void synthetic_plain_input(struct synthetic *synthetic, struct plain_array array)
{
    synthetic_fused_input(synthetic,
                          synthetic_load(synthetic, array, access_of_points(&synthetic->step)));
}

/* The number of one more entry of an array. Where that is full, the last is used again. */
static int next_entry(struct synthetic *synthetic, int *count, int capacity)
{
    synthetic->overflowed |= *count == capacity;
    *count = MIN(*count + 1, capacity);
    return *count - 1;
}

static int next_operand(struct synthetic *synthetic, int *count)
{
    return next_entry(synthetic, count, SYNTHETIC_MAX_OPERANDS);
}

static int add_instr(struct synthetic *synthetic, struct instr instr)
{
    int number = next_entry(synthetic, &synthetic->step.n_code, SYNTHETIC_MAX_CODE);
    synthetic->code[number] = instr;
    return number;
}

static int add_access(struct synthetic *synthetic, struct access access)
{
    int number = next_operand(synthetic, &synthetic->step.n_accesses);
    synthetic->accesses[number] = access;
    return number;
}

static int add_slot(struct synthetic *synthetic, struct slot slot, struct bound_slot binding)
{
    int number = next_operand(synthetic, &synthetic->step.n_slots);
    synthetic->slots[number] = slot;
    synthetic->bindings[number] = binding;
    return number;
}

static int add_array(struct synthetic *synthetic, struct plain_array array, enum slot_use use)
{
    return add_slot(synthetic, (struct slot){array.type, use},
                    (struct bound_slot){array.memory, array.offset});
}

static int add_scalar(struct synthetic *synthetic, enum type type, union scalar value)
{
    int number = next_operand(synthetic, &synthetic->step.n_scalars);
    synthetic->scalar_types[number] = type;
    synthetic->scalars[number] = value;
    return number;
}

static void add_store(struct synthetic *synthetic, struct store store)
{
    synthetic->stores[next_operand(synthetic, &synthetic->step.n_stores)] = store;
}

static struct instr leaf(enum instr_kind kind, enum type type, int ref, int slot)
{
    return (struct instr){kind, 0, type, {NO_INSTR, NO_INSTR, NO_INSTR}, ref, slot};
}

void synthetic_derive(struct synthetic *synthetic, struct launch *launch)
{
    const struct step *step = launch->step;
    synthetic_begin(synthetic, launch, STEP_MAP, step->rank, step->rank, step->dims);
    synthetic->step.has_checks = step->has_checks;
    for (int i = 0; i < step->n_code; i++)
        add_instr(synthetic, step->code[i]);
    for (int i = 0; i < step->n_accesses; i++)
        add_access(synthetic, step->accesses[i]);
    for (int i = 0; i < step->n_slots; i++)
        add_slot(synthetic, step->slots[i], launch->slots[i]);
    for (int i = 0; i < step->n_scalars; i++)
        add_scalar(synthetic, step->scalar_types[i], launch->scalars[i]);
}

void synthetic_drop_row_axes(struct synthetic *synthetic)
{
    for (int axis = synthetic->launch->step->row_rank; axis < synthetic->step.rank; axis++)
        synthetic->step.dims[axis] = 1;
}

void synthetic_keep_stores(struct synthetic *synthetic, bool per_row)
{
    const struct step *step = synthetic->launch->step;
    for (int i = 0; i < step->n_stores; i++)
        if (step->stores[i].per_row == per_row)
            add_store(synthetic, step->stores[i]);
}

static struct instr load_of(struct synthetic *synthetic, struct plain_array array,
                            struct access access)
{
    return leaf(INSTR_LOAD, array.type, add_access(synthetic, access),
                add_array(synthetic, array, SLOT_READ));
}

void synthetic_give_result(struct synthetic *synthetic, int accumulator, struct plain_array array,
                           struct access access)
{
    const struct instr load = load_of(synthetic, array, access);
    for (struct instr *in = synthetic->code; in < synthetic->code + synthetic->step.n_code; in++)
        if (in->kind == INSTR_RESULT && in->ref == accumulator)
            *in = load;
}

int synthetic_load(struct synthetic *synthetic, struct plain_array array, struct access access)
{
    return add_instr(synthetic, load_of(synthetic, array, access));
}

int synthetic_index(struct synthetic *synthetic, struct access access)
{
    return add_instr(synthetic, leaf(INSTR_INDEX, TYPE_I64, add_access(synthetic, access), 0));
}

int synthetic_fetch(struct synthetic *synthetic, struct plain_array array, int position)
{
    struct instr fetch = leaf(INSTR_FETCH, array.type, 0, add_array(synthetic, array, SLOT_READ));
    fetch.args[0] = position;
    return add_instr(synthetic, fetch);
}

int synthetic_scalar(struct synthetic *synthetic, enum type type, union scalar value)
{
    return add_instr(synthetic, leaf(INSTR_SCALAR, type, add_scalar(synthetic, type, value), 0));
}

int synthetic_result(struct synthetic *synthetic, enum type type, int accumulator)
{
    return add_instr(synthetic, leaf(INSTR_RESULT, type, accumulator, 0));
}

int synthetic_op(struct synthetic *synthetic, enum op op, enum type type, int a, int b, int c)
{
    return add_instr(synthetic, (struct instr){INSTR_OP, op, type, {a, b, c}});
}

int synthetic_cast(struct synthetic *synthetic, int value, enum type type)
{
    if (synthetic->code[value].type == type)
        return value;
    return synthetic_op(synthetic, OP_CAST, type, value, NO_INSTR, NO_INSTR);
}

void synthetic_store(struct synthetic *synthetic, int value, struct plain_array array,
                     struct access access, bool per_row)
{
    add_store(synthetic, (struct store){value, add_array(synthetic, array, SLOT_WRITE),
                                        add_access(synthetic, access), per_row});
}

int synthetic_accumulator(struct synthetic *synthetic, struct accumulator accumulator)
{
    int number = next_operand(synthetic, &synthetic->step.n_accumulators);
    synthetic->accumulators[number] = accumulator;
    return number;
}

void synthetic_fused_input(struct synthetic *synthetic, int value)
{
    synthetic->fused_inputs[next_operand(synthetic, &synthetic->step.n_fused_inputs)] = value;
}

void synthetic_whole_array(struct synthetic *synthetic, struct plain_array array, enum slot_use use,
                           int64_t count)
{
    int slot = add_array(synthetic, array, use);
    synthetic->slots[slot].count = count;
    synthetic->whole_arrays[next_operand(synthetic, &synthetic->step.n_whole_arrays)] = slot;
}

/* These differ only in their upper half, so they take turns at one memo. */
uint64_t synthetic_new_id(void)
{
    static _Atomic uint32_t n_made;
    return (uint64_t)++n_made << 32 | UINT64_C(1) << 63;
}

static enum status run_in_place(struct synthetic *synthetic, enum status (*run)(struct launch *))
{
    struct launch *launch = synthetic->launch;
    if (synthetic->overflowed)
        return general_decline(launch);
    const struct launch own = *launch;
    synthetic->step.id = synthetic_new_id();
    launch->step = &synthetic->step;
    launch->slots = synthetic->bindings;
    launch->scalars = synthetic->scalars;
    enum status status = run(launch);
    launch->step = own.step;
    launch->slots = own.slots;
    launch->scalars = own.scalars;
    return status;
}

enum status synthetic_run(struct synthetic *synthetic, const struct launcher *launcher)
{
    const struct tuning tuning = tuning_of(synthetic->launch->facts);
    if (index_type(&synthetic->step, &tuning) == TYPE_I64 && !tuning.long_indices)
        return general_decline(synthetic->launch);
    return run_in_place(synthetic, launcher->run);
}

enum status synthetic_interpret(struct synthetic *synthetic)
{
    return run_in_place(synthetic, interpreter_run);
}
