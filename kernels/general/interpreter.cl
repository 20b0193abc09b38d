/* Evaluates a list of instructions (instruction.h) at every point of a space. An item takes POINTS
 * points through the list together, so that it decodes each instruction once for all of them, and
 * every item of a launch follows the same path. Registers are in local memory, where an index need
 * not be a constant, but no item touches another's. general/interpreter.c launches it.
 *
 * Requires from "generated.h":
 *   GROUP             the items of a work-group
 *   POINTS            the points that an item takes at once, and so the words of a register
 *   EACH_ARRAY(DO)    DO(0) DO(1) and so on, INTERPRETER_ARRAYS times
 *   run_routine(opcode, result, a, b, c)   does an element-wise operation on whole registers */
#include "generated.h"

#if !defined(GROUP) || !defined(POINTS) || !defined(EACH_ARRAY)
#error "define GROUP, POINTS and EACH_ARRAY first"
#endif

#include "common/put_words.cl"
#include "general/each_point.cl"
#include "general/instruction.h"

struct machine {
    local ulong *registers;
    global ulong *status;
    long first, end; /* the item's first point, and the end of its work-group's */
    int lanes;
};

INLINE int field_of(ulong word, int field)
{
    return (int)(word >> field) & NO_REGISTER;
}

/* Any register will do for a field that names none. */
INLINE local ulong *register_of(const struct machine *m, ulong word, int field)
{
    const int number = field_of(word, field);
    return m->registers + (number == NO_REGISTER ? 0 : number * POINTS);
}

/* Past the end an item repeats its own first point, so nothing else needs a guard. */
INLINE long point_of(const struct machine *m, int k)
{
    const long number = m->first + k * m->lanes;
    return number < m->end ? number : m->first;
}

/* All loads are asked for before the first is needed. */
#define LOAD(type, array, elements, result)                            \
    FOR_EACH (k, POINTS)                                               \
        (elements)[k] = ((global const type *)(array))[(elements)[k]]; \
    FOR_EACH (k, POINTS)                                               \
    (result)[k] = (elements)[k]

#define STORE(type, array, elements, value) \
    FOR_EACH (k, POINTS)                    \
    ((global type *)(array))[(elements)[k]] = (type)(value)[k]

INLINE void run_access(const struct machine *m, ulong word, ulong offset, ulong stride,
                       global uchar *array)
{
    local ulong *result = register_of(m, word, FIELD_RESULT);
    local const ulong *value = register_of(m, word, FIELD_B);
    long elements[POINTS];
    FOR_EACH (k, POINTS)
        elements[k] = offset + stride * point_of(m, k);
    if (field_of(word, FIELD_A) != NO_REGISTER)
        FOR_EACH (k, POINTS)
            elements[k] += register_of(m, word, FIELD_A)[k];
    switch (field_of(word, FIELD_OPCODE)) {
    case OPCODE_LOAD_1:
        LOAD(uchar, array, elements, result);
        break;
    case OPCODE_LOAD_2:
        LOAD(ushort, array, elements, result);
        break;
    case OPCODE_LOAD_4:
        LOAD(uint, array, elements, result);
        break;
    case OPCODE_LOAD_8:
        LOAD(ulong, array, elements, result);
        break;
    case OPCODE_STORE_1:
        STORE(uchar, array, elements, value);
        break;
    case OPCODE_STORE_2:
        STORE(ushort, array, elements, value);
        break;
    case OPCODE_STORE_4:
        STORE(uint, array, elements, value);
        break;
    case OPCODE_STORE_8:
        STORE(ulong, array, elements, value);
        break;
    default:
        FOR_EACH (k, POINTS)
            result[k] = elements[k];
    }
}

INLINE void run_term(const struct machine *m, ulong word, struct divisor by, ulong factor)
{
    const bool adds = field_of(word, FIELD_A) != NO_REGISTER;
    EACH_POINT (k) {
        index_t quotient = point_of(m, k);
        divide(&quotient, by);
        register_of(m, word, FIELD_RESULT)[k] =
            quotient * factor + (adds ? register_of(m, word, FIELD_A)[k] : 0);
    }
}

/* Runs any instruction but an access, and gives the number of its immediates. */
INLINE int run_computation(const struct machine *m, ulong word, global const ulong *immediates)
{
    local ulong *result = register_of(m, word, FIELD_RESULT);
    local const ulong *a = register_of(m, word, FIELD_A), *b = register_of(m, word, FIELD_B);
    const int opcode = field_of(word, FIELD_OPCODE);
    if (opcode >= OPCODE_FIRST_ROUTINE) {
        run_routine(opcode, result, a, b, register_of(m, word, FIELD_C));
        return 0;
    }
    const ulong immediate = immediates[0];
    if (opcode == OPCODE_TERM) {
        run_term(m, word, (struct divisor){0, immediate, immediates[1]}, immediates[2]);
        return 3;
    }
    if (opcode == OPCODE_CONSTANT)
        FOR_EACH (k, POINTS)
            result[k] = immediate;
    else
        EACH_POINT (k)
            CHECK(m, a[k], immediate, b[k]);
    return 1;
}

#define ARRAY_PARAMETER(number) global uchar *array##number,
#define ARRAY_CASE(number)     \
    case number:               \
        array = array##number; \
        break;

KERNEL(GROUP)
interpret(EACH_ARRAY(ARRAY_PARAMETER) global ulong *status, global const ulong *restrict code,
          struct interpreter_shape shape, local ulong *registers)
{
    if (ITEM >= shape.lanes)
        return;
    const long begin = get_group_id(0) * shape.share;
    struct machine m = {registers + ITEM * (int)shape.pitch, status, begin + ITEM,
                        min(begin + shape.share, shape.n_points), SERIAL ? 1 : shape.lanes};
    for (; m.first < m.end; m.first += m.lanes * POINTS) {
        for (int at = 0; at < (int)shape.n_words;) {
            const ulong word = code[at++];
            if (field_of(word, FIELD_OPCODE) > OPCODE_ELEMENT_NUMBER) {
                at += run_computation(&m, word, code + at);
                continue;
            }
            global uchar *array = array0;
            switch (field_of(word, FIELD_C)) {
                EACH_ARRAY(ARRAY_CASE)
            }
            run_access(&m, word, code[at], code[at + 1], array);
            at += 2;
        }
    }
}
