/* The functions that every pipeline can call: built-ins written in C, and those of the prelude. */
#pragma once

#include "base/hash.h"
#include "interp/builtin.h"

struct library_function {
    const char *name;
    struct script *script; /* a prelude function's definition, or NULL */

    /* Or else a built-in, with its `params` taken apart. */
    const struct builtin *builtin;
    struct signature {
        int n_params;
        int n_positional; /* the rest are given by keyword */
        const char **names;
        bool *optional;
        bool takes_extra, takes_extra_keywords;
    } signature;

    UT_hash_handle hh;
};

struct library;

enum status library_new(struct library **library, struct error *err);
/* Accepts NULL. */
void library_free(struct library *library);
/* NULL if there is none. */
const struct library_function *library_find(const struct library *library, const char *name);
/* Steps through the functions that users may call, from NULL to NULL. */
const struct library_function *library_next(const struct library *library,
                                            const struct library_function *previous);
/* A function that users may call whose name is a slip away from `name`, or NULL. */
const char *library_suggest(const struct library *library, const char *name);

/* The definition in a script that holds nothing else. */
static inline const struct function *script_function(const struct script *script)
{
    return script->body.statements[0].function;
}

/* A script of its own for a function that `script` defines. */
enum status function_extract(const struct script *script, const struct function *function,
                             struct script **extracted, struct error *err);
