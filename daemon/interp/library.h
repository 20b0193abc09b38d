/* The library: the functions that every script can call. Some are built-ins, written in C, and the
 * rest are written in the language itself, in the prelude (kernels/prelude.gpc). A function whose
 * name begins with `_` is for the prelude alone. */
#pragma once

#include "base/hash.h"
#include "interp/signature.h"

struct library_function {
    const char *name;
    struct script *script;         /* a prelude function's definition; NULL for a built-in */
    const struct builtin *builtin; /* NULL for a prelude function */
    struct signature signature;    /* a built-in's `params`, parsed */
    UT_hash_handle hh;
};

struct function_library;

/* `families` lists the tables of built-ins, and ends with NULL. */
enum status library_new(const struct builtin *const *families, struct function_library **library,
                        struct error *err);
/* Accepts NULL. */
void library_free(struct function_library *library);
/* NULL if there is none. */
const struct library_function *library_find(const struct function_library *library,
                                            const char *name);
/* The function after `previous`, or the first if that is NULL, of those that users may call. NULL
 * after the last. */
const struct library_function *library_next(const struct function_library *library,
                                            const struct library_function *previous);
