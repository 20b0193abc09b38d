/* How a step's slots, sizes, strides and scalars reach its kernels: each kernel's parameters
 * start with STEP_PARAMS(args), from which BIND_STEP(s, args) declares `const step_t *s`. */
#pragma once

#include "device/opencl/codegen/source.h"
#include "kernels/common/shapes.h"

/* All that a program knows of a stride. */
enum stride_class {
    STRIDE_ZERO,
    STRIDE_ONE,
    STRIDE_OTHER,
};

static inline enum stride_class stride_class(const struct step *step, int access, int axis)
{
    int64_t stride = step->accesses[access].strides[axis];
    return stride == 0 ? STRIDE_ZERO : stride == 1 ? STRIDE_ONE : STRIDE_OTHER;
}

/* The type behind index_t: i32 where that holds every count of points, and every access's distance
 * from its offset, with 2^20 to spare. */
enum type index_type(const struct step *step, const struct tuning *tuning);

/* For the kernels' `divide`. `value` is not negative; 0 gives a divisor that must not be used. */
struct divisor divisor_of(int64_t value, enum type index);

/* Expressions that are valid wherever `s` is the step. */
struct snippet argument_stride(const struct step *step, int access, int axis);
struct snippet argument_scalar(const struct step *step, int scalar);

/* Whether the sizes go through a buffer, being too many for a kernel's parameters. */
bool arguments_overflow(const struct step *step, const struct opencl_facts *facts);
void arguments_write(struct source *source);

/* Copies words into new scratch, with a program that includes common/put_words.cl. */
enum status arguments_upload(struct launch *launch, struct compiled_program *program,
                             const uint64_t *words, size_t count, cl_mem *memory);

/* Begins a call and sets its STEP_PARAMS, leaving room for 384 bytes of parameters more. */
struct kernel_call step_call(struct launch *launch, struct compiled_program *program,
                             const char *kernel_name);
