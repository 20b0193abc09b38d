/* Built-in functions. Each family's file in builtins/ has a table of them, which ends with a zeroed
 * row and is listed in builtins/families.c. Functions that are a few lines of the language itself
 * are in kernels/prelude.gpc. */
#pragma once

#include "lang/ast.h"
#include "tensor/object.h"

enum {
    MAX_PARAMS = 32
};

struct builtin_call {
    const struct builtin *builtin;
    struct object *args; /* in the order of `params`; absent if not given */
    /* What `*` and `**` took, in the order written. `names` is NULL at a positional one. */
    int n_extra;
    const struct object *extra;
    const char *const *extra_names;
    const struct signature *signature;
};

struct builtin {
    const char *name;
    /* Such as "x, axis=, keepdims=": `=` marks an optional one. `*` takes the remaining positional
     * arguments, so those after it are given by keyword; `**` takes the remaining keywords. */
    const char *params;
    struct object (*trace)(struct graph *g, const struct builtin_call *call);
    int variant; /* for a `trace` that serves several rows */
    /* If not NULL, gets a call in pipeline text in place of `trace`, and traces the arguments
     * itself (interp/expression.h). */
    struct object (*trace_syntax)(struct graph *g, const struct expr *call);
    bool takes_results; /* as a list, even of one: others get the only result of chunk(x, 1) */
    /* Nothing that it does depends on the value of a plain number that it makes a tensor of, unless
     * it pins the number (ir/free_number.h). Other functions' arguments are pinned for them. */
    bool converts_numbers;
};

/* The argument for the parameter `name`; absent too if the function has no such parameter. */
struct object call_argument(const struct builtin_call *call, const char *name);
