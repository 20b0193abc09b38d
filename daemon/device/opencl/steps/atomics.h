/* What the steps that update tables atomically share. */
#pragma once

#include "device/opencl/codegen/source.h"

/* Whether an update of this type must do without 64-bit atomics. Only an integer sum can, and
 * device/features.c refuses the others. */
static inline bool atomics_add_halves(const struct source *source, enum type type)
{
    return type_size(type) == 8 && !source->facts->has_int64_atomics;
}

/* OpenCL names its atomics atomic_add and so on for 32 bits, and atom_add for 64. */
static inline const char *atomics_prefix(enum type type)
{
    return type_size(type) == 8 ? "atom" : "atomic";
}
