/* The element-wise operations in OpenCL C, on single values and on vectors alike. */
#pragma once

#include "device/opencl/codegen/value.h"

/* Declares `result` and sets it to `op` of `args`. */
void operation_write(struct source *source, struct value result, enum op op,
                     const struct value *args);
