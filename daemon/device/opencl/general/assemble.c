/* First lowers what each store needs to a list of instructions, in which a value is the number of
 * the one that makes it. Then gives each value a register for as long as it is live. */
#include "device/opencl/general/assemble.h"

#include <assert.h>
#include <stdlib.h>

#include "device/opencl/codegen/arguments.h"
#include "ops/scalar.h"

enum {
    /* In place of a value. */
    NONE = -1,
    WANTED = -2,
    MOST_IMMEDIATES = 3,
    /* The most instructions for one of the step's: a term for each axis, a load and a cast. */
    MOST_LOWERED = STEP_MAX_RANK + 2,
};

struct lowered {
    int opcode;
    int operands[3];
    int n_immediates;
    uint64_t immediates[MOST_IMMEDIATES];
    int array;    /* of a load or a store */
    int last_use; /* the last instruction that reads its value */
    int result;   /* a register */
};

struct assembler {
    const struct launch *launch;
    struct assembly *assembly;
    struct lowered *list;
    int count;
    int *values; /* of each of the step's instructions */
    bool has_too_many_arrays;
};

static int emit(struct assembler *as, struct lowered lowered)
{
    for (int i = 0; i < 3; i++)
        if (lowered.operands[i] != NONE)
            as->list[lowered.operands[i]].last_use = as->count;
    as->assembly->cost++;
    as->list[as->count] = lowered;
    return as->count++;
}

static int emit_routine(struct assembler *as, struct routine routine, const int *args)
{
    struct assembly *assembly = as->assembly;
    assembly->repertoire = MAX(assembly->repertoire, routine_repertoire(routine));
    assembly->cost += MAX(op_cost(routine.op) - 1, 0);
    return emit(as, (struct lowered){routine_opcode(routine), {args[0], args[1], args[2]}});
}

/* Whether a register that holds a value of one type holds its cast to the other too. */
static bool cast_is_free(enum type from, enum type to)
{
    if (from == to)
        return true;
    if (type_is_float(from) || !type_is_integer(to))
        return false;
    bool holds_all =
        type_size(to) > type_size(from) && (type_is_signed(to) || !type_is_signed(from));
    return holds_all || from == TYPE_BOOL || type_size(to) == sizeof(uint64_t);
}

/* `from` is no f16 or bf16, unless `to` is f32. */
static int emit_cast(struct assembler *as, int value, enum type from, enum type to)
{
    if (cast_is_free(from, to))
        return value;
    return emit_routine(as, routine_for(OP_CAST, from, to), (const int[]){value, NONE, NONE});
}

/* The value of `type` whose bits are the low ones of a register. */
static int emit_from_bits(struct assembler *as, int bits, enum type type)
{
    return type_is_float(type) ? bits : emit_cast(as, bits, TYPE_U64, type);
}

static int lower_op(struct assembler *as, const struct instr *instr, int *args)
{
    int arity = op_arity(instr->op);
    assert(arity >= 1 && arity <= OP_MAX_ARITY);
    enum type from = as->launch->step->code[instr->args[arity - 1]].type, to = instr->type;
    if (instr->op == OP_BITCAST)
        return emit_from_bits(as, args[0], to);
    const struct routine routine = routine_for(instr->op, from, to);
    if (routine.from == TYPE_F32) {
        for (int i = 0; i < arity; i++)
            args[i] = emit_cast(as, args[i], from, TYPE_F32);
        from = TYPE_F32;
    }
    if (instr->op == OP_CAST)
        return emit_cast(as, args[0], from, to);
    int value = emit_routine(as, routine, args);
    bool narrows = routine.to == TYPE_F32 || routine_overflows(routine);
    return narrows ? emit_cast(as, value, routine.to, to) : value;
}

static int array_of(struct assembler *as, int slot)
{
    struct assembly *assembly = as->assembly;
    cl_mem memory = as->launch->slots[slot].memory;
    /* A rehearsal's scratch is all NULL, and has to be counted all the same. */
    for (int i = 0; i < assembly->n_arrays && memory; i++)
        if (assembly->arrays[i] == memory)
            return i;
    if (assembly->n_arrays == INTERPRETER_ARRAYS) {
        as->has_too_many_arrays = true;
        return 0;
    }
    assembly->arrays[assembly->n_arrays] = memory;
    return assembly->n_arrays++;
}

/* An instruction that takes the access's element number. With q(k) for the point's number divided
 * by the points of one step along axis k, the coordinate is q(k) - q(k - 1) * dims[k]. So the
 * element number is a sum of multiples of each q, and axes that could be merged add nothing. */
static struct lowered lower_access(struct assembler *as, int number)
{
    const struct step *step = as->launch->step;
    const struct access *access = &step->accesses[number];
    struct lowered lowered = {
        OPCODE_ELEMENT_NUMBER, {NONE, NONE, NONE}, 2, {(uint64_t)access->offset}};
    int64_t inner_points = 1;
    uint64_t inner_reach = 0;
    for (int axis = step->rank - 1; axis >= 0; axis--) {
        if (step->dims[axis] == 1)
            continue;
        uint64_t factor = (uint64_t)access->strides[axis] - inner_reach;
        if (inner_points == 1) {
            lowered.immediates[1] = factor;
        } else if (factor) {
            struct divisor by = divisor_of(inner_points, TYPE_I64);
            lowered.operands[0] =
                emit(as, (struct lowered){OPCODE_TERM,
                                          {lowered.operands[0], NONE, NONE},
                                          3,
                                          {by.magic, (uint64_t)by.shift, factor}});
        }
        inner_points *= step->dims[axis];
        inner_reach = (uint64_t)access->strides[axis] * (uint64_t)step->dims[axis];
    }
    return lowered;
}

/* Makes an instruction that takes an element number into a load or a store of that element. */
static int emit_move(struct assembler *as, struct lowered lowered, enum opcode of_a_byte, int slot)
{
    lowered.opcode = (int)of_a_byte + __builtin_ctzl(type_size(as->launch->step->slots[slot].type));
    lowered.immediates[0] += (uint64_t)as->launch->slots[slot].offset;
    lowered.array = array_of(as, slot);
    return emit(as, lowered);
}

static int emit_load(struct assembler *as, struct lowered element, const struct instr *instr)
{
    int bits = emit_move(as, element, OPCODE_LOAD_1, instr->slot);
    return type_is_unsigned(instr->type) ? bits : emit_from_bits(as, bits, instr->type);
}

static int emit_scalar(struct assembler *as, const struct instr *instr)
{
    uint64_t bits = scalar_to_bits(instr->type, as->launch->scalars[instr->ref]);
    if (!type_is_float(instr->type))
        bits = scalar_from_bits(instr->type, bits).u;
    return emit(as, (struct lowered){OPCODE_CONSTANT, {NONE, NONE, NONE}, 1, {bits}});
}

static int lower_instr(struct assembler *as, const struct instr *instr)
{
    int args[3] = {NONE, NONE, NONE};
    for (int i = 0; i < instr_arity(instr); i++)
        args[i] = as->values[instr->args[i]];
    switch (instr->kind) {
    case INSTR_SCALAR:
        return emit_scalar(as, instr);
    case INSTR_INDEX:
        return emit(as, lower_access(as, instr->ref));
    case INSTR_LOAD:
        return emit_load(as, lower_access(as, instr->ref), instr);
    case INSTR_FETCH:
        return emit_load(as, (struct lowered){0, {args[0], NONE, NONE}, 2}, instr);
    case INSTR_CHECK:
        emit(as, (struct lowered){
                     OPCODE_CHECK, {args[1], args[2], NONE}, 1, {check_word(instr->ref, 0)}});
        return args[0];
    default:
        assert(instr->kind == INSTR_OP);
        return lower_op(as, instr, args);
    }
}

static void lower_value(struct assembler *as, int instr)
{
    const struct instr *code = as->launch->step->code;
    int *values = as->values;
    if (values[instr] == NONE)
        values[instr] = WANTED;
    for (int i = instr; i >= 0; i--)
        for (int k = 0; values[i] == WANTED && k < instr_arity(&code[i]); k++)
            if (values[code[i].args[k]] == NONE)
                values[code[i].args[k]] = WANTED;
    for (int i = 0; i <= instr; i++)
        if (values[i] == WANTED)
            values[i] = lower_instr(as, &code[i]);
}

static void lower_store(struct assembler *as, const struct store *store)
{
    struct lowered element = lower_access(as, store->access);
    element.operands[1] = as->values[store->value];
    emit_move(as, element, OPCODE_STORE_1, store->slot);
}

/* A store frees its register at once, unless a later load could see what it wrote. */
static void lower_stores(struct assembler *as)
{
    const struct step *step = as->launch->step;
    for (const struct store *store = step->stores; store < step->stores + step->n_stores; store++) {
        lower_value(as, store->value);
        if (step->slots[store->slot].use != SLOT_UPDATE)
            lower_store(as, store);
    }
    for (const struct store *store = step->stores; store < step->stores + step->n_stores; store++)
        if (step->slots[store->slot].use == SLOT_UPDATE)
            lower_store(as, store);
}

/* Takes the lowest register whose last reader is no later than this instruction. */
static int take_register(int *n_registers, int *busy_until, int now, int last_use)
{
    int number = 0;
    while (number < *n_registers && busy_until[number] > now)
        number++;
    *n_registers = MAX(*n_registers, number + 1);
    busy_until[number] = last_use;
    return number;
}

static uint64_t encode(const struct assembler *as, const struct lowered *lowered)
{
    uint64_t fields[3];
    for (int i = 0; i < 3; i++)
        fields[i] = lowered->operands[i] == NONE ? NO_REGISTER
                                                 : (uint64_t)as->list[lowered->operands[i]].result;
    if (lowered->opcode <= OPCODE_ELEMENT_NUMBER)
        fields[2] = (uint64_t)lowered->array;
    return (uint64_t)lowered->opcode << FIELD_OPCODE | (uint64_t)lowered->result << FIELD_RESULT |
           fields[0] << FIELD_A | fields[1] << FIELD_B | fields[2] << FIELD_C;
}

static enum status write_words(struct assembler *as)
{
    struct assembly *assembly = as->assembly;
    int busy_until[NO_REGISTER], n_registers = 0;
    assembly->words = malloc(((size_t)as->count * (1 + MOST_IMMEDIATES) + 1) * sizeof(uint64_t));
    if (!assembly->words)
        return FAIL_MEMORY(as->launch->err);
    for (int i = 0; i < as->count; i++) {
        struct lowered *lowered = &as->list[i];
        bool makes_value = lowered->opcode != OPCODE_CHECK &&
                           (lowered->opcode < OPCODE_STORE_1 || lowered->opcode > OPCODE_STORE_8);
        lowered->result = makes_value
                              ? take_register(&n_registers, busy_until, i, lowered->last_use)
                              : NO_REGISTER;
        assembly->words[assembly->n_words++] = encode(as, lowered);
        for (int k = 0; k < lowered->n_immediates; k++)
            assembly->words[assembly->n_words++] = lowered->immediates[k];
    }
    assembly->n_registers = n_registers;
    return OK;
}

enum status assemble(struct launch *launch, struct assembly *assembly)
{
    const struct step *step = launch->step;
    /* A live value belongs to one of the step's instructions, or is one of a few on the way. */
    if (step->n_code + MOST_LOWERED >= NO_REGISTER)
        return general_decline(launch);
    size_t most = (size_t)(step->n_code + step->n_stores) * MOST_LOWERED;
    struct assembler as = {launch, assembly, malloc(most * sizeof(*as.list)),
                           .values = calloc((size_t)step->n_code, sizeof(*as.values))};
    enum status status = as.list && as.values ? OK : FAIL_MEMORY(launch->err);
    if (status == OK) {
        for (int i = 0; i < step->n_code; i++)
            as.values[i] = NONE;
        lower_stores(&as);
        status = as.has_too_many_arrays ? general_decline(launch) : write_words(&as);
    }
    free(as.list);
    free(as.values);
    return status;
}
