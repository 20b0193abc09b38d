/* Turns source into a built program, by way of the cache on disk. Slow, and for any thread. */
#pragma once

#include <CL/cl.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/text.h"

struct builder;
struct opencl;

enum {
    /* How often a build that waits for another process looks whether its device is closing. */
    BUILD_POLL_MS = 20
};

struct compilation {
    struct text source, options;
    bool (*edit_binary)(struct text *binary); /* as in program_recipe */
    bool is_users;

    cl_program built;
    struct text signatures; /* of a user's kernels, as signature.h packs them */
};

/* What is wanted besides the program. */
struct build_task {
    struct builder *builder; /* the calling thread's */
    struct text variants;    /* to prepare, as variants.h lists them */
    bool shares;             /* it belongs in the cache that spaces share */
};

/* Decides the built program, together with the device and its driver. */
XXH128_hash_t compilation_digest(const struct compilation *compilation);
/* Sets `built` and `signatures`. A failure leaves them empty. */
enum status compilation_run(struct opencl *cl, struct compilation *compilation,
                            const struct build_task *task, struct error *err);
/* Carries out another task for a program that is built, and may be in use. */
void compilation_extend(struct opencl *cl, const struct compilation *compilation,
                        const struct build_task *task);
void compilation_fini(struct compilation *compilation);

/* Only builds. `program` is NULL after a failure. */
enum status compile_source(struct opencl *cl, const struct text *source, const char *options,
                           cl_program *program, struct error *err);
/* Appends what the driver gives as the program's binary. False if that is nothing. */
bool program_read_binary(cl_program program, struct text *binary);
