/* The element-wise operations that the interpreter has code for. Each exists in a few working
 * types only: narrow integers are computed in 64 bits, and f16 and bf16 in f32. */
#pragma once

#include "device/opencl/codegen/source.h"

/* The interpreter is built in three sizes, each with the routines of those before it, so that most
 * steps need not wait for the long functions of floats. */
enum repertoire {
    REPERTOIRE_BASIC,
    REPERTOIRE_F32_MATH,
    REPERTOIRE_F64_MATH,
};

struct routine {
    enum op op;
    enum type from, to; /* of the operands, and of the result */
};

/* The routine that does `op`, which is no bit cast, where its last operand has the type `from`. An
 * f16 or bf16 has to be cast on its way in or out if the routine has f32 in its place. */
struct routine routine_for(enum op op, enum type from, enum type to);
/* Whether its result may be outside the range of the narrow integers that it stands in for. */
bool routine_overflows(struct routine routine);
int routine_opcode(struct routine routine);
enum repertoire routine_repertoire(struct routine routine);

/* Writes run_routine of kernels/general/interpreter.cl. */
void routines_write(struct source *source, enum repertoire repertoire);
