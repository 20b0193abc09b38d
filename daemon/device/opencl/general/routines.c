/* Lists and numbers the interpreter's routines. Their source is that of codegen/operation.c, which
 * is why both tiers give the same bits. */
#include "device/opencl/general/routines.h"

#include <assert.h>
#include <pthread.h>

#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/softfloat.h"
#include "kernels/general/instruction.h"

/* Sets of types. */
enum {
    IN_BOOL = 1 << TYPE_BOOL,
    IN_U32 = 1 << TYPE_U32,
    IN_U64 = 1 << TYPE_U64, /* serves signed types too, where the set lacks i64 */
    IN_INTEGERS = 1 << TYPE_I64 | IN_U64,
    IN_UNSIGNEDS = 1 << TYPE_U8 | 1 << TYPE_U16 | IN_U32 | IN_U64,
    IN_FLOATS = 1 << TYPE_F32 | 1 << TYPE_F64,
    IN_NUMBERS = IN_INTEGERS | IN_FLOATS,
};

static const struct routine_row {
    unsigned types; /* the working ones: of the operands, or of a random result */
    bool overflows;
    bool is_long; /* in floats */
} rows[OP_COUNT] = {
    [OP_ADD] = {IN_U64 | IN_FLOATS, true},
    [OP_SUB] = {IN_U64 | IN_FLOATS, true},
    [OP_MUL] = {IN_U64 | IN_FLOATS, true},
    [OP_FLOOR_DIV] = {IN_NUMBERS, true, true},
    [OP_MOD] = {IN_NUMBERS, .is_long = true},
    [OP_POW] = {IN_NUMBERS, true, true},
    [OP_NEG] = {IN_U64 | IN_FLOATS, true},
    [OP_ABS] = {IN_NUMBERS, true},
    [OP_SIGN] = {IN_NUMBERS},
    [OP_MIN] = {IN_NUMBERS},
    [OP_MAX] = {IN_NUMBERS},
    [OP_AND] = {IN_U64},
    [OP_OR] = {IN_U64},
    [OP_XOR] = {IN_U64},
    [OP_NOT] = {IN_U64 | IN_BOOL, true},
    [OP_SHL] = {IN_U64, true},
    [OP_SHR] = {IN_INTEGERS},
    [OP_QUOTIENT] = {IN_U64, true},
    [OP_REMAINDER] = {IN_U64, true},
    [OP_MUL_HIGH] = {IN_U32 | IN_U64},
    [OP_DIV] = {IN_FLOATS},
    [OP_SQRT] = {IN_FLOATS},
    [OP_FLOOR] = {IN_FLOATS},
    [OP_CEIL] = {IN_FLOATS},
    [OP_TRUNC] = {IN_FLOATS},
    [OP_ROUND] = {IN_FLOATS},
    [OP_FMA] = {IN_FLOATS},
    [OP_EXP] = {IN_FLOATS, .is_long = true},
    [OP_EXP2] = {IN_FLOATS, .is_long = true},
    [OP_LOG] = {IN_FLOATS, .is_long = true},
    [OP_LOG2] = {IN_FLOATS, .is_long = true},
    [OP_LOG10] = {IN_FLOATS, .is_long = true},
    [OP_LOG1P] = {IN_FLOATS, .is_long = true},
    [OP_SIN] = {IN_FLOATS, .is_long = true},
    [OP_COS] = {IN_FLOATS, .is_long = true},
    [OP_TAN] = {IN_FLOATS, .is_long = true},
    [OP_TANH] = {IN_FLOATS, .is_long = true},
    [OP_ERF] = {IN_FLOATS, .is_long = true},
    [OP_EQ] = {IN_U64 | IN_FLOATS},
    [OP_NE] = {IN_U64 | IN_FLOATS},
    [OP_LT] = {IN_NUMBERS},
    [OP_LE] = {IN_NUMBERS},
    [OP_SELECT] = {IN_U64},
    [OP_CAST] = {IN_NUMBERS},
    [OP_HASH] = {IN_UNSIGNEDS},
    [OP_RANDOM_BITS] = {IN_U32 | IN_U64},
    [OP_RANDOM_NORMAL] = {IN_FLOATS, .is_long = true},
};

enum {
    N_PLAIN_TYPES = TYPE_F64 + 1
};

static struct {
    int count;
    struct routine all[UINT8_MAX - OPCODE_FIRST_ROUTINE];
    uint8_t opcodes[OP_COUNT][N_PLAIN_TYPES][N_PLAIN_TYPES];
} list;

static bool has_type(enum op op, enum type type)
{
    return rows[op].types >> type & 1;
}

static enum type working_type(enum op op, enum type type)
{
    if (has_type(op, type))
        return type;
    if (type_is_float(type) && has_type(op, TYPE_F32))
        return TYPE_F32;
    return type_is_signed(type) && has_type(op, TYPE_I64) ? TYPE_I64 : TYPE_U64;
}

static struct routine cast_routine(enum type from, enum type to)
{
    if (!type_is_float(from) && !type_is_float(to))
        return (struct routine){OP_CAST, TYPE_U64, to};
    bool widens = memory_type(from) != from && to == TYPE_F32;
    return (struct routine){OP_CAST, widens ? from : working_type(OP_CAST, from), to};
}

struct routine routine_for(enum op op, enum type from, enum type to)
{
    if (op == OP_CAST)
        return cast_routine(from, to);
    if (op == OP_HASH)
        return (struct routine){op, unsigned_type(type_size(from)), TYPE_U64};
    if (op == OP_RANDOM_BITS || op == OP_RANDOM_NORMAL)
        return (struct routine){op, TYPE_U64, to};
    enum type type = working_type(op, from);
    bool compares = op == OP_EQ || op == OP_NE || op == OP_LT || op == OP_LE;
    return (struct routine){op, type, compares ? TYPE_BOOL : type};
}

bool routine_overflows(struct routine routine)
{
    return rows[routine.op].overflows;
}

static void add_routine(struct routine routine)
{
    uint8_t *opcode = &list.opcodes[routine.op][routine.from][routine.to];
    if (*opcode || (routine.op == OP_CAST && routine.from == routine.to))
        return;
    assert(list.count < (int)ARRAY_LEN(list.all));
    *opcode = (uint8_t)(OPCODE_FIRST_ROUTINE + list.count);
    list.all[list.count++] = routine;
}

static void make_list(void)
{
    for (enum type type = TYPE_BOOL; type <= TYPE_F64; type++) {
        for (enum type to = TYPE_BOOL; to <= TYPE_F64; to++)
            add_routine(cast_routine(type, to));
        for (enum op op = 0; op < OP_COUNT; op++)
            if (op != OP_CAST && has_type(op, type))
                add_routine(routine_for(op, type, type));
    }
}

static void need_list(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_list);
}

int routine_opcode(struct routine routine)
{
    need_list();
    assert(list.opcodes[routine.op][routine.from][routine.to]);
    return list.opcodes[routine.op][routine.from][routine.to];
}

enum repertoire routine_repertoire(struct routine routine)
{
    if (!rows[routine.op].is_long || !type_is_float(routine.to))
        return REPERTOIRE_BASIC;
    return routine.to == TYPE_F64 ? REPERTOIRE_F64_MATH : REPERTOIRE_F32_MATH;
}

/* device/features.c refuses the steps that would need the others. */
static bool device_has(const struct source *source, struct routine routine)
{
    return !is_softfloat(source, routine.to) ||
           *softfloat_expression(routine.op, routine.from, routine.to).text;
}

static struct variable write_operand(struct source *source, enum type type, char name)
{
    struct variable operand = variable_named(type, 1, "%c_value", name);
    struct snippet bits = snippet("as_%s((%s)%c)", variable_type(memory_type(type), 1).text,
                                  variable_type(unsigned_type(type_size(type)), 1).text, name);
    variable_declare(source, operand, "%s", variable_from_memory(source, type, 1, bits.text).text);
    return operand;
}

/* A CPU's item has many points, so each routine loops over them. A GPU's has few, and one loop
 * round the choice of routine is far quicker to build. */
static bool routines_loop(const struct source *source)
{
    return source->tuning.group_size == 1;
}

static void write_routine(struct source *source, struct routine routine)
{
    struct variable args[OP_MAX_ARITY];
    source_line(source, "    case %d: %s /* %s, %s to %s */", routine_opcode(routine),
                routines_loop(source) ? "BEGIN_POINT" : "{", op_name(routine.op),
                type_name(routine.from), type_name(routine.to));
    if (op_arity(routine.op) > 2)
        source_line(source, "    const ulong c = thirds[k];");
    for (int i = 0; i < op_arity(routine.op); i++)
        args[i] = write_operand(source, routine.from, (char)('a' + i));
    operation_write(source, variable_named(routine.to, 1, "value"), routine.op, args);
    const char *bits = routine.to == TYPE_F64                  ? "as_ulong(value)"
                       : routine.to == TYPE_F32                ? "as_uint(value)"
                       : memory_type(routine.to) != routine.to ? "value_raw"
                                                               : "value";
    source_line(source, "    result = %s;\n    %s break;", bits,
                routines_loop(source) ? "END_POINT" : "}");
}

void routines_write(struct source *source, enum repertoire repertoire)
{
    need_list();
    source_need(source, "general/each_point.cl");
    source_line(source,
                "\nDISPATCHER void run_routine(int opcode, local ulong *results, local const "
                "ulong *firsts,\n    local const ulong *seconds, local const ulong *thirds)\n{\n"
                "    %s switch (opcode) {",
                routines_loop(source) ? "" : "BEGIN_POINT");
    for (const struct routine *routine = list.all; routine < list.all + list.count; routine++)
        if (routine_repertoire(*routine) <= repertoire && device_has(source, *routine))
            write_routine(source, *routine);
    source_line(source, "    } %s\n}", routines_loop(source) ? "" : "END_POINT");
}
