/* A user's OpenCL C source and the signatures of its kernels. A program is immutable once
 * job_build has filled it in; other devices build it when they first launch one of its kernels. */
#pragma once

#include <stdint.h>

#include "proto/codes.h"

enum user_param_kind {
    USER_PARAM_INPUT,  /* a const global pointer, or a constant pointer */
    USER_PARAM_RESULT, /* any other global pointer */
    USER_PARAM_LOCAL,
    USER_PARAM_VALUE,
};

struct user_param {
    const char *name;
    enum user_param_kind kind;
    enum type type; /* of the value or element; TYPE_NONE for a pointer to a struct or void */
    int width;      /* 4 for float4 */
};

struct user_kernel {
    struct user_program *program;
    const char *name;
    int n_params;
    const struct user_param *params;
};

static inline int user_kernel_count(const struct user_kernel *kernel, enum user_param_kind kind)
{
    int count = 0;
    for (int i = 0; i < kernel->n_params; i++)
        count += kernel->params[i].kind == kind;
    return count;
}

struct user_program {
    const char *source;
    int n_defines;
    const char *const *defines; /* "NAME=VALUE" or "NAME" */
    int n_kernels;
    struct user_kernel *kernels;
};

/* Copies its arguments, and has one reference. NULL when out of host memory. */
struct user_program *user_program_new(const char *source, const char *const *defines,
                                      int n_defines);
/* In place of job_build: gives a new program one kernel, with a copy of a signature that an earlier
 * build found. NULL when out of host memory. */
struct user_kernel *user_program_declare(struct user_program *program,
                                         const struct user_kernel *signature);
/* Of host memory, once it is built. */
size_t user_program_size_bytes(struct user_program *program);
struct user_program *user_program_ref(struct user_program *program);
/* Accepts NULL. */
void user_program_unref(struct user_program *program);
