/* From a map to the interpreter's instructions (kernels/general/instruction.h). */
#pragma once

#include "device/opencl/general/general.h"
#include "device/opencl/general/routines.h"
#include "kernels/general/instruction.h"

struct assembly {
    uint64_t *words; /* the caller frees them, also after a failure */
    int n_words, n_registers, n_arrays;
    cl_mem arrays[INTERPRETER_ARRAYS];
    enum repertoire repertoire;
    int cost; /* of one point, in the units of op_cost */
};

/* Assembles the stores of the launch's step, whose space is not empty. Declines a step with too
 * many arrays. `assembly` starts zeroed. */
enum status assemble(struct launch *launch, struct assembly *assembly);
