/* Turns source into a built program, by way of the cache on disk. Slow, and for any thread. */
#pragma once

#include <CL/cl.h>
#include <xxhash.h>

#include "base/error.h"
#include "base/text.h"

struct opencl;

struct compilation {
    struct text source, options;
    bool (*edit_binary)(struct text *binary); /* as in program_recipe */
    bool is_users;

    cl_program built;
    struct text signatures; /* of a user's kernels, as signature.h packs them */
};

/* Decides the built program, together with the device and its driver. */
XXH128_hash_t compilation_digest(const struct compilation *compilation);
/* Sets `built` and `signatures`. A failure leaves them empty. */
enum status compilation_run(struct opencl *cl, struct compilation *compilation, struct error *err);
void compilation_fini(struct compilation *compilation);

/* Only builds. `program` is NULL after a failure. */
enum status compile_source(struct opencl *cl, const struct text *source, const char *options,
                           cl_program *program, struct error *err);
