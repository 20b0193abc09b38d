/* Calls to users' kernels. Nothing reaches a device that does not match the kernel's signature. */
#pragma once

#include "interp/signature.h"

/* Gives what the kernel makes of each of its result parameters. */
struct object trace_call_kernel(struct graph *g, struct user_kernel *kernel,
                                struct call_arguments arguments);
