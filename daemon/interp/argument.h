/* A value that a client binds for one request, or passes to a function. */
#pragma once

#include "store/value.h"

enum argument_kind {
    ARGUMENT_VALUE,
    ARGUMENT_NULL,
    ARGUMENT_BOOL,     /* scalar.i */
    ARGUMENT_INTEGER,  /* scalar.i */
    ARGUMENT_UNSIGNED, /* scalar.u */
    ARGUMENT_FLOAT,    /* scalar.f */
    ARGUMENT_STRING,   /* `text`; also gives a type by its name */
    ARGUMENT_INTEGERS, /* a list, such as a shape */
    ARGUMENT_REALS,
};

struct argument {
    const char *name; /* NULL for a call's positional argument */
    enum argument_kind kind;
    struct value *value;
    union scalar scalar;
    const char *text;
    int n_integers, n_reals;
    const int64_t *integers;
    const double *reals;
};
