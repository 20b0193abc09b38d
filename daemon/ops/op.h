/* The element-wise operations that devices implement, one table row each.
 *
 * They know nothing of nulls, broadcasting or promotion, which the graph spells out. Every one is
 * total: it gives some value for any bits and never traps, because it also runs on the bytes
 * under a null. Operands have the result's type unless a comment says otherwise. Integers wrap.
 * f16 and bf16 are computed in f32 and rounded to nearest even after each operation. */
#pragma once

#include <stdint.h>

#include "proto/codes.h"

/* A value of a plain type. Bool and integers are sign- or zero-extended into `i` and `u`; every
 * float type is held exactly in `f`. */
union scalar {
    int64_t i;
    uint64_t u;
    double f;
};

enum {
    OP_MAX_ARITY = 3
};

enum op {
    /* Integers and floats. */
    OP_ADD,
    OP_SUB,
    OP_MUL,
    OP_FLOOR_DIV, /* as NumPy's; an integer by 0 gives 0, and the lowest value by -1 wraps */
    OP_MOD,       /* as NumPy's, with the divisor's sign; an integer by 0 gives 0 */
    OP_POW,       /* floats: x ** 2 is exactly x * x; integers: a negative exponent gives 0 */
    OP_NEG,
    OP_ABS,
    OP_SIGN, /* NaN stays NaN */

    /* Any plain type. NaN propagates, and -0.0 is the smaller zero. */
    OP_MIN,
    OP_MAX,

    /* Bool and integers. */
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_NOT, /* logical on bool, bitwise on integers */

    /* Integers. A negative count, or one past the width, shifts every bit out. */
    OP_SHL,
    OP_SHR, /* arithmetic on signed types */

    /* Integers, for index arithmetic: the first is not negative and the second is positive. */
    OP_QUOTIENT,
    OP_REMAINDER,
    OP_MUL_HIGH, /* u32, u64: the upper half of the full product */

    /* Floats. The first seven are correctly rounded. */
    OP_DIV,
    OP_SQRT,
    OP_FLOOR,
    OP_CEIL,
    OP_TRUNC,
    OP_ROUND, /* half to even */
    OP_FMA,
    OP_EXP,
    OP_EXP2,
    OP_LOG,
    OP_LOG2,
    OP_LOG10,
    OP_LOG1P,
    OP_SIN,
    OP_COS,
    OP_TAN,
    OP_TANH,
    OP_ERF,

    /* Two operands of one plain type give a bool. */
    OP_EQ,
    OP_NE,
    OP_LT,
    OP_LE,

    OP_SELECT, /* (bool, if true, if false) */
    /* Any plain type to any other. To bool: is not zero. Float to integer: truncates and
     * saturates, NaN giving 0. To a float: rounded once, to nearest even. */
    OP_CAST,
    OP_BITCAST, /* between types of one size, bool excepted; f16 and bf16 may quieten a NaN */
    OP_HASH,    /* any plain type to u64: XXH64, seed 0, of the little-endian bytes */

    /* Philox4x32-10 of (u64 position, u64 seed), with the seed's low and high halves as the key.
     * Block b has the counter {low half of b, high half of b, 0, 0}.
     *  - a u32 result is word position % 4 of block position / 4;
     *  - a u64 result is words 2k (low) and 2k + 1 (high) of block position / 2, k = position % 2.
     */
    OP_RANDOM_BITS,
    /* A standard normal f32 or f64 from the same operands, always finite, by Box-Muller on the
     * OP_RANDOM_BITS of that width at the even position 2j (radius) and at 2j + 1 (angle): position
     * 2j gets the cosine and 2j + 1 the sine. With the top d = 24 or 53 bits of each as r and a,
     * the radius is sqrt(-2 log((r + 1) / 2^d)) and the angle is a / 2^d of a turn. */
    OP_RANDOM_NORMAL,

    OP_COUNT
};

const char *op_name(enum op op);
int op_arity(enum op op);
/* Roughly how many additions the operation costs, for deciding what is worth recomputing. */
int op_cost(enum op op);

/* The reference result, in plain C. `operand_type` is that of the last operand. */
union scalar op_apply(enum op op, enum type type, enum type operand_type, const union scalar *args);

/* An element in memory. Storing a float rounds it to `type`. */
union scalar scalar_load(enum type type, const void *element);
void scalar_store(enum type type, void *element, union scalar value);
