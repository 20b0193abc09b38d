/* The signatures of a user's kernels. A driver tells them only of a program built from source, so
 * they are packed into bytes that the cache keeps beside the binary. */
#pragma once

#include "device/opencl/compile.h"
#include "device/user_kernel.h"

/* Of `compilation->built`. May compile again, to learn what typedefs stand for. */
enum status signatures_pack(struct opencl *cl, const struct compilation *compilation,
                            struct text *packed, struct error *err);
/* Fills in the program's kernels. */
enum status signatures_unpack(const struct text *packed, struct user_program *program,
                              struct error *err);
