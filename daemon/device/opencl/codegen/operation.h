/* The element-wise operations in OpenCL C, on single values and on vectors alike. */
#pragma once

#include "device/opencl/codegen/variable.h"

/* Declares `result` and sets it to `op` of `args`. */
void operation_write(struct source *source, struct variable result, enum op op,
                     const struct variable *args);
/* Whether, for an f16 or bf16 result, that also declares its bits, as `result`_raw. */
bool operation_rounds(enum op op);
/* An expression for standard normals, from one for as many random words. `width` is even. */
struct snippet operation_normals(struct source *source, enum type type, int width,
                                 const char *bits);
/* `value` as `type`, in a variable named "cast" unless it has that type already. */
struct variable operation_cast(struct source *source, struct variable value, enum type type);
