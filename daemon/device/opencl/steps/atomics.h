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

static inline void atomics_write_peek(struct source *source)
{

    source_include(source, "common/peek.cl");
}
