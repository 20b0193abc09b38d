/* What the steps that update tables atomically share. */
#pragma once

#include "device/opencl/codegen/source.h"

static inline enum status atomics_require_wide(const struct launch *launch)
{
    if (!launch->facts->has_int64_atomics)
        return FAIL(launch->err, E_UNSUPPORTED,
                    "this device lacks the 64-bit atomics that grouping and joining need");
    return OK;
}

/* OpenCL names its atomics atomic_add and so on for 32 bits, and atom_add for 64. */
static inline const char *atomics_prefix(enum type type)
{
    return type_size(type) == 8 ? "atom" : "atomic";
}
