/* A device's programs in memory, found by their recipe's key or else by their source, so that no
 * source is built twice. The least recently used go when there are too many. For the device's
 * thread; a program's compilation and failure belong to builds.c until it is settled. */
#pragma once

#include "base/hash.h"
#include "device/opencl/builds.h"
#include "device/opencl/compile.h"

struct kernel {
    cl_kernel object;
    size_t max_group_size;
    size_t required_group[3];    /* 0 unless the source demands one */
    cl_ulong static_local_bytes; /* not counting arguments */
    struct kernel *next;
    char name[];
};

struct compiled_program {
    XXH128_hash_t digest;
    struct opencl *cl;
    _Atomic bool is_settled; /* built, or failed */
    _Atomic bool is_general; /* one of those that warm.c lists, which are never dropped */
    struct compilation compilation;
    struct error failure;
    struct kernel *kernels;
    uint64_t last_use;
    struct build build;
    UT_hash_handle hh;
};

struct programs {
    struct compiled_program *by_source;
    struct program_alias *by_key;
    uint64_t n_uses;
    uint64_t n_added;
};

void programs_fini(struct opencl *cl);
/* Drops the memos and keys, which hold choices made by the tuning, but keeps the programs. */
void programs_forget_choices(struct opencl *cl);
/* Drops what is past the bounds, so no program may be in use. */
void programs_trim(struct opencl *cl);

/* As launch_program, but gives the program with NOT_YET too. */
enum status programs_get(struct opencl *cl, const struct program_recipe *recipe, bool is_users,
                         enum build_need need, struct compiled_program **program,
                         struct error *err);
bool program_is_built(const struct compiled_program *program);
enum status programs_get_kernel(struct compiled_program *program, const char *name,
                                struct kernel **kernel, struct error *err);
