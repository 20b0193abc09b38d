/* A function's parameters, and matching a call's arguments to them. */
#pragma once

#include "interp/builtin.h"

struct signature {
    int n_params;
    int n_positional; /* the rest are given by keyword */
    const char **names;
    bool *optional;
    bool takes_extra, takes_extra_keywords;
};

struct call_arguments {
    int count;
    const struct object *objects;
    const char *const *names; /* NULL, or NULL at each positional argument */
    const char *written_as;   /* an operator in quotes, for messages; NULL for a call by name */
};

/* Puts each argument at its parameter in `call->args`, or among the extras. */
void arguments_match(struct graph *g, const char *function, const struct signature *signature,
                     struct call_arguments arguments, struct builtin_call *call);
