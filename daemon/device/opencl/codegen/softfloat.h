/* f64 on a device that has none. Generated code keeps such a value's bits in an integer, and calls
 * the functions of kernels/softfloat/ for each lane. */
#pragma once

#include "device/opencl/codegen/source.h"

static inline bool is_softfloat(const struct source *source, enum type type)
{
    return type == TYPE_F64 && !source->facts->has_fp64;
}

/* Includes those functions if the step has such a value. */
void softfloat_need(struct source *source);
/* The expression for one lane, with $0 and $1 as the operands. It is empty for an operation that
 * only moves bits, and for those that device/features.c refuses. `from` is the last operand's. */
struct snippet softfloat_expression(enum op op, enum type from, enum type to);
/* Appends generated code, with every mention of OpenCL's f64 type turned into the softfloat. */
void softfloat_rename(const char *code, struct text *out);
