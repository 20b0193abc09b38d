/* Resolves the #include lines of a program from the files of kernels/ that are built into the
 * daemon. A driver gets one text, which is also what caches and GPUC_DUMP_KERNELS see. */
#pragma once

#include "base/text.h"

/* Appends `file` with each `#include "name"` line replaced by that file, and so on recursively.
 * "generated.h" stands for `generated`. Conditions are left to the compiler, as is a name that is
 * not one of the files. */
void includes_expand(struct text *out, const char *file, const char *generated);
