/* From a step to its compiled program. A kind of step supplies a generator; this derives the key,
 * so that steps which differ only in sizes, offsets and scalars share one program. */
#pragma once

#include "device/opencl/codegen/arguments.h"

struct generator {
    /* A method is a struct of the generator's own, with no pointers and no padding. Its bytes are
     * part of the key, so a choice that depends on a size belongs in the launch instead. */
    size_t method_bytes;
    /* `method` starts zeroed. NULL where the step and the device alone decide the source. */
    void (*choose)(const struct step *step, const struct tuning *tuning, void *method);
    /* Writes "generated.h", and names the top-level file that includes it. */
    void (*write)(struct source *source, const void *method);
    /* As in program_recipe; may be NULL. */
    bool (*edit_binary)(struct text *binary);
    const char *options;
};

struct prepared {
    struct compiled_program *program;
    struct tuning tuning;
    enum type index; /* as index_type gives it */
    _Alignas(8) char method[];
};

/* Chooses a method and gets its program, or finds both in the step's memo. May give NOT_YET. */
enum status generator_prepare(struct launch *launch, const struct generator *generator,
                              const struct prepared **prepared);

/* For a method that depends on the launch: generator_prepare's first half, and a way to change
 * what it chose before the program is asked for. */
enum status generator_choose(struct launch *launch, const struct generator *generator,
                             struct prepared **prepared);
void generator_change_method(const struct generator *generator, struct prepared *prepared,
                             const void *method);

/* The same for a launcher that chooses for itself, and keeps its own memo and its own fallback. */
enum status generator_program(struct launch *launch, const struct generator *generator,
                              const void *method, struct compiled_program **program);

/* For a program that takes no STEP_PARAMS, and so serves every step of a kind whose index_type is
 * `index`. The generator's `write` sees an empty step. */
enum status generator_shared_program(struct launch *launch, const struct generator *generator,
                                     const void *method, enum step_kind kind, enum type index,
                                     struct compiled_program **program);
