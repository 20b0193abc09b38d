/* A builder is gpucd executed again, to compile where that holds up no launch. It works into the
 * driver's cache, which it shares with its engine, and takes orders on its standard input.
 *
 * An order that fails says nothing of why: the engine then compiles for itself, and finds out. */
#pragma once

#include <sys/types.h>

#include "device/opencl/variants.h"

struct compilation;
struct opencl;

/* One thread's. Starts with only `cl`; the process starts at an order. */
struct builder {
    const struct opencl *cl;
    pid_t pid; /* 0 if there is none */
    int fd;
};

/* These give up when the device closes. */
bool builder_make_binary(struct builder *builder, const struct compilation *compilation,
                         struct text *binary);
/* Leaves the machine code of such a binary in the driver's cache. */
bool builder_assemble(struct builder *builder, const struct compilation *compilation,
                      const struct text *binary);
bool builder_prepare(struct builder *builder, const struct compilation *compilation,
                     const struct kernel_variant *variant);
void builder_end(struct builder *builder);

/* What passes between the two. An order is followed by its three texts, and answered with a
 * uint64_t count of bytes and then those: the binary, or none once a variant is prepared. */
struct builder_order {
    char model[128]; /* of the device */
    uint64_t source_is_binary;
    uint64_t source_bytes, options_bytes;
    uint64_t variant_bytes; /* of a list of one; 0 asks for the binary */
};
