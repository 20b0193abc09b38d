/* The mock's evaluation of expressions: one instruction after another, with op_apply. */
#include "device/mock/interpreter.h"

#include <inttypes.h>

#include "device/mock/reducer.h"

void *interpreter_alloc(struct mock_interpreter *in, int64_t count, size_t size_bytes)
{
    void *memory = arena_array(&in->arena, (size_t)MAX(count, 1), size_bytes);
    if (!memory)
        in->status = FAIL_MEMORY(in->err);
    return memory;
}

enum status interpreter_init(struct mock_interpreter *in)
{
    in->values = interpreter_alloc(in, in->step->n_code, sizeof(*in->values));
    return in->status;
}

void interpreter_fini(struct mock_interpreter *in)
{
    arena_fini(&in->arena);
}

void point_first(struct mock_interpreter *in, int first, int end)
{
    in->at_point = in->status == OK;
    for (int axis = first; axis < end; axis++) {
        in->point[axis] = 0;
        in->at_point &= in->step->dims[axis] > 0;
    }
}

void point_next(struct mock_interpreter *in, int first, int end)
{
    in->at_point = false;
    for (int axis = end - 1; axis >= first && !in->at_point; axis--) {
        in->at_point = in->status == OK && ++in->point[axis] < in->step->dims[axis];
        if (!in->at_point)
            in->point[axis] = 0;
    }
}

int64_t point_position(const struct mock_interpreter *in, int access)
{
    const struct access *linear = &in->step->accesses[access];
    int64_t position = linear->offset;
    for (int axis = 0; axis < in->step->rank; axis++)
        position += linear->strides[axis] * in->point[axis];
    return position;
}

static void *slot_element(struct mock_interpreter *in, int slot, int64_t position)
{
    const struct mock_slot *bound = &in->slots[slot];
    size_t size_bytes = type_size(in->step->slots[slot].type);
    uint64_t element = (uint64_t)bound->offset + (uint64_t)position;
    uint64_t count = bound->size_bytes / size_bytes;
    if (element < count)
        return bound->data + element * size_bytes;
    in->status = FAIL(in->err, E_INTERNAL,
                      "a %s step reached element %" PRId64 " of slot %d, which has %" PRIu64,
                      step_kind_name(in->step->kind), (int64_t)element, slot, count);
    return NULL;
}

union scalar slot_read(struct mock_interpreter *in, int slot, int64_t position)
{
    const void *element = slot_element(in, slot, position);
    return element ? scalar_load(in->step->slots[slot].type, element) : (union scalar){0};
}

void slot_write(struct mock_interpreter *in, int slot, int64_t position, union scalar value)
{
    void *element = slot_element(in, slot, position);
    if (element)
        scalar_store(in->step->slots[slot].type, element, value);
}

enum status expression_init(struct mock_expression *expression, struct mock_interpreter *in,
                            const int *wanted, int n_wanted)
{
    const struct step *step = in->step;
    bool *needed = interpreter_alloc(in, step->n_code, sizeof(*needed));
    int *instrs = interpreter_alloc(in, step->n_code, sizeof(*instrs));
    if (!needed || !instrs)
        return in->status;
    for (int i = 0; i < n_wanted; i++)
        if (wanted[i] != NO_INSTR)
            needed[wanted[i]] = true;
    int first = step->n_code;
    for (int i = step->n_code - 1; i >= 0; i--) {
        if (!needed[i])
            continue;
        instrs[--first] = i;
        for (int arg = 0; arg < instr_arity(&step->code[i]); arg++)
            needed[step->code[i].args[arg]] = true;
    }
    *expression = (struct mock_expression){step->n_code - first, instrs + first};
    return OK;
}

static union scalar evaluate_op(const struct mock_interpreter *in, const struct instr *instr)
{
    union scalar args[ARRAY_LEN(instr->args)];
    int arity = op_arity(instr->op);
    for (int i = 0; i < arity; i++)
        args[i] = in->values[instr->args[i]];
    return op_apply(instr->op, instr->type, in->step->code[instr->args[arity - 1]].type, args);
}

static union scalar evaluate_check(struct mock_interpreter *in, const struct instr *instr)
{
    if (in->values[instr->args[1]].u) {
        uint64_t word = check_word(instr->ref, in->values[instr->args[2]].i);
        in->status_word = MIN(in->status_word, word);
    }
    return in->values[instr->args[0]];
}

static union scalar evaluate(struct mock_interpreter *in, const struct instr *instr)
{
    switch (instr->kind) {
    case INSTR_SCALAR:
        return in->scalars[instr->ref];
    case INSTR_INDEX:
        return (union scalar){.i = point_position(in, instr->ref)};
    case INSTR_LOAD:
        return slot_read(in, instr->slot, point_position(in, instr->ref));
    case INSTR_FETCH:
        return slot_read(in, instr->slot, in->values[instr->args[0]].i);
    case INSTR_OP:
        return evaluate_op(in, instr);
    case INSTR_RESULT:
        return in->results[instr->ref];
    case INSTR_CHECK:
        return evaluate_check(in, instr);
    }
    __builtin_unreachable();
}

void expression_evaluate(const struct mock_expression *expression, struct mock_interpreter *in)
{
    for (int i = 0; i < expression->count; i++) {
        int number = expression->instrs[i];
        in->values[number] = evaluate(in, &in->step->code[number]);
    }
}

void slot_reduce(struct mock_interpreter *in, int slot, int64_t position, enum reduce_op op,
                 union scalar value)
{
    enum type type = in->step->slots[slot].type;
    if (op != REDUCE_SET) {
        const union scalar pair[] = {slot_read(in, slot, position), value};
        value = op_apply(reduce_op_combiner(op), type, type, pair);
    }
    slot_write(in, slot, position, value);
}
